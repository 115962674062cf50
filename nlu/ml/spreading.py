"""Training the classifier: a few labels are spread to the unlabelled texts that are like them.

A first classifier guesses each unlabelled text's intent, the guesses are averaged among nearest neighbours
(label spreading, Zhou et al. 2004), and a second one learns from the labels and the guesses together.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize, one_hot

from annotation.core.splits import fit_to_measure
from annotation.ml.confidence import Curve
from annotation.ml.events import Reporter
from annotation.ml.lexicon import Lexicon
from annotation.ml.model import Training
from nlu.domain.rows import Row
from nlu.ml.classifier import Classifier
from nlu.ml.margins import Points, fit_margins, nearest
from nlu.ml.scheme import ENOUGH_DEV, UNLABELLED, Scheme
from nlu.ml.tagger import fit_intent_curve

NEIGHBOURS, ROUNDS = 10, 3
SCALE = 6.0
"""Margins times this serve as logits."""
BALANCE = 0.7
"""An intent with a tenth of another's labels costs ten to this power times as much to miss."""
STEPS, STEPS_ON_GUESSES = 40, 15
FOLDS = 5

Embed = Callable[[Sequence[Row]], Tensor]
"""Vectors of whole texts, which make better guesses but are not needed to predict."""


def train_classifier(
    run: Training, scheme: Scheme, lexicon: Lexicon | None, embed: Embed | None = None
) -> tuple[Classifier, Curve | None]:
    """Also how sure it may be: by dev, and by cross-validation too where dev is small."""
    rows = [row for row in (*run.snapshot.train, *run.snapshot.unlabelled) if not row.get("is_swapped")]
    intents = torch.tensor([scheme.intent_target(row) for row in rows])
    labelled = [row for row in (*rows, *run.snapshot.dev) if row.get("intent") is not None]
    measured = {row["id"] for row in fit_to_measure(labelled)}
    dev = [row for row in run.snapshot.dev if row["id"] in measured]
    folds = _folds(rows, intents, measured) if len(dev) < ENOUGH_DEV else []
    progress = Reporter(run.report, "training", 2 + len(folds))
    classifier, read = Classifier.for_texts(rows, max(1, len(scheme.intents)), lexicon)
    if len(scheme.intents) < 2:
        return classifier, None
    has_unlabelled = bool((intents == UNLABELLED).any())
    learner = _Learner(
        classifier.points(read), classifier, has_unlabelled, embed(rows) if embed and has_unlabelled else None
    )
    progress.advance(1)

    classifier.weights[:] = learner.fit(intents)
    logits = [classifier([*map(classifier.read, dev)])] if dev else []
    wanted = [scheme.intent_target(row) for row in dev]
    for fold in folds:
        progress.advance(1)
        logits.append(learner.points.take(fold).times(learner.fit(intents, without=fold)))
        wanted += intents[fold].tolist()
    progress.advance(1)
    return classifier, fit_intent_curve(torch.cat(logits).log_softmax(1).tolist(), wanted) if logits else None


def _folds(rows: Sequence[Row], intents: Tensor, measured: set[str]) -> list[Tensor]:
    """The places of the labelled rows with these ids, dealt by whole groups."""
    is_measured = torch.tensor([row["id"] in measured for row in rows])
    labelled = (is_measured & (intents != UNLABELLED)).nonzero()[:, 0]
    groups = [rows[at]["group"] for at in labelled.tolist()]
    numbers = {group: number for number, group in enumerate(sorted(set(groups)))}
    dealt = torch.tensor([numbers[group] % FOLDS for group in groups])
    return [labelled[dealt == fold] for fold in range(FOLDS)] if len(numbers) >= FOLDS else []


class _Learner:
    def __init__(
        self, points: Points, classifier: Classifier, spreads: bool, embedded: Tensor | None
    ) -> None:
        self.points = self.for_guesses = points
        self.width, self.count = len(classifier.names), classifier.weights.shape[1]
        if embedded is not None:
            dense = torch.cat([points.dense, normalize(embedded - embedded.mean(0))], 1)
            self.for_guesses = points._replace(dense=dense * 0.5**0.5, values=points.values * 0.5**0.5)
        self.neighbours = nearest(self.for_guesses, self.width, NEIGHBOURS) if spreads else None

    def fit(self, intents: Tensor, without: Tensor | None = None) -> Tensor:
        is_kept = torch.ones(len(intents), dtype=torch.bool)
        if without is not None:
            is_kept[without] = False
        kept, labelled = is_kept.nonzero()[:, 0], (is_kept & (intents != UNLABELLED)).nonzero()[:, 0]
        known = one_hot(intents[labelled], self.count).float()
        first = self._margins(self.for_guesses.take(labelled), known, STEPS)
        if self.neighbours is None:
            return first
        guesses = self.for_guesses.times(first).softmax(1).index_copy(0, labelled, known)
        spread = guesses
        for _ in range(ROUNDS):
            spread = (guesses + embedding_bag(self.neighbours, spread)).index_copy(0, labelled, 2 * known) / 2
        return self._margins(self.points.take(kept), normalize(spread[kept].square(), p=1), STEPS_ON_GUESSES)

    def _margins(self, points: Points, targets: Tensor, steps: int) -> Tensor:
        sizes = targets.sum(0).clamp(min=1)
        costs = sizes**-BALANCE
        return SCALE * fit_margins(points, targets, costs * sizes.sum() / (costs @ sizes), self.width, steps)
