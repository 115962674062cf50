"""The words that tell a group of texts from the others."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from annotation.core.tokens import analyse
from annotation.meaning.vectors import opening, topicality

MOST_WORDS = 6
_MOST_READ = 200


def telling_words(groups: Sequence[Sequence[str]], others: Sequence[str] = ()) -> list[list[str]]:
    """For each group, those that many of its texts have, and few of all."""
    samples = [texts[:: max(1, len(texts) // _MOST_READ)] for texts in groups]
    shares = [_shares(sample) for sample in samples]
    overall, total = defaultdict[str, float](float), len(others) + sum(map(len, groups))
    for own, texts in [*zip(shares, groups, strict=True), (_shares(others), others)]:
        for word, share in own.items():
            overall[word] += share * len(texts) / total

    def best(own: dict[str, float]) -> list[str]:
        telling = {word: share * math.log(1 + share / overall[word]) for word, share in own.items()}
        return sorted(telling, key=lambda word: (-telling[word], word))[:MOST_WORDS]

    return [best(own) for own in shares]


def _shares(texts: Sequence[str]) -> dict[str, float]:
    counts = Counter(word for text in texts for word in set(_content_words(text)))
    return {word: count / len(texts) for word, count in counts.items()}


def _content_words(text: str) -> Iterable[str]:
    tokens = analyse(opening(text))
    return (
        token.word for token, grammar in tokens if topicality(grammar) >= 0.5 and not token.word.isdigit()
    )
