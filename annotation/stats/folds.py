"""Cross-validation by whole groups, so that no model is asked about a dialogue that it has learnt."""

from collections import Counter
from collections.abc import Sequence

from annotation.core.problems import Problem
from annotation.core.splits import Grouped


def deal_folds(rows: Sequence[Grouped], count: int) -> list[tuple[list[Grouped], list[Grouped]]]:
    """For each fold, the other rows and its own. The largest groups are dealt first, in turn."""
    sizes = Counter(row["group"] for row in rows)
    if len(sizes) < count:
        raise Problem(
            "Cross-validation needs training labels from {needed} dialogues or texts,"
            " and they come from {found}.",
            needed=count,
            found=len(sizes),
        )
    # Groups are digests, so those of one size come in no telling order.
    order = sorted(sizes, key=lambda group: (-sizes[group], group))
    folds = {group: place % count for place, group in enumerate(order)}
    return [
        (
            [row for row in rows if folds[row["group"]] != fold],
            [row for row in rows if folds[row["group"]] == fold],
        )
        for fold in range(count)
    ]
