"""A linear-chain CRF over IOB tags, given the intent."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nlu.ml.scheme import UNLABELLED

TINY = 1e-30


class Crf(nn.Module):
    """Tags are in the order O, B-x, I-x, B-y… A text lies between two Os, and padding is more of them.

    It sums probabilities, scaled at each word, so that a step is one matrix product.
    """

    valid: Tensor

    def __init__(self, intents: int, tags: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(tags, tags))
        # The last row is for an utterance whose intent is not labelled.
        self.by_intent = nn.Parameter(torch.zeros(intents + 1, tags))
        before, after = torch.arange(tags)[:, None], torch.arange(tags)
        opens = (after == 0) | (after % 2 == 1)
        self.register_buffer("valid", opens | (before == after) | (before == after - 1), persistent=False)

    def loss(self, scores: Tensor, present: Tensor, intents: Tensor, tags: Tensor) -> Tensor:
        """−log p(tags | intent), summed over the batch. A tag that is not labelled may be any."""
        with torch.autocast(scores.device.type, enabled=False):
            free = self._condition(scores, present, intents.masked_fill(intents == UNLABELLED, -1))
            tags = F.pad(tags, (0, 1), value=UNLABELLED)[..., None]
            wrong = (tags != UNLABELLED) & (tags != torch.arange(free.shape[-1], device=free.device))
            both = torch.cat([free, free.masked_fill(wrong, -torch.inf)])
            likelihoods = both.softmax(-1)
            scales = (_sweep(likelihoods, self._moves()) * likelihoods).sum(-1)
            every, right = (both.logsumexp(-1) + (scales + TINY).log()).chunk(2)
            return (every - right).sum()

    def marginals(self, scores: Tensor, present: Tensor, intents: Tensor) -> Tensor:
        """The probability of each tag at each word: (batch, words, tags)."""
        likelihoods, moves = self._condition(scores, present, intents).softmax(-1), self._moves()
        joint = _sweep(likelihoods, moves) * likelihoods * _sweep(likelihoods.flip(1), moves.T).flip(1)
        return F.normalize(joint[:, :-1], p=1, dim=-1, eps=TINY)

    def _condition(self, scores: Tensor, present: Tensor, intents: Tensor) -> Tensor:
        """Add what the intent says of each tag, and the closing O."""
        scores = F.pad(
            scores.float() + F.embedding(intents % len(self.by_intent), self.by_intent)[:, None], (0, 0, 0, 1)
        )
        in_slot = torch.arange(scores.shape[-1], device=scores.device) > 0
        return scores.masked_fill(~F.pad(present, (0, 1))[..., None] & in_slot, -torch.inf)

    def _moves(self) -> Tensor:
        return self.transitions.exp() * self.valid


def _sweep(likelihoods: Tensor, moves: Tensor) -> Tensor:
    """The weight of each tag at each word, given the words before it."""
    priors = [moves[0].expand_as(likelihoods[:, 0])]
    for likelihood in likelihoods.unbind(1)[:-1]:
        belief = priors[-1] * likelihood
        priors.append(belief / (belief.sum(-1, keepdim=True) + TINY) @ moves)
    return torch.stack(priors, dim=1)
