"""Batches of similar length, so that little time goes into padding."""

from collections.abc import Sequence
from random import Random


def by_length(lengths: Sequence[int], size: int, words: int, random: Random | None = None) -> list[list[int]]:
    """Part the positions into batches of at most `size` items and `words` padded words.

    An item over the limit is a batch of its own. With `random`, the order is shuffled and the lengths are
    blurred, so that an item meets other items in every epoch.
    """
    keys = [length * random.uniform(0.75, 1.25) for length in lengths] if random else lengths
    batches: list[list[int]] = []
    longest = 0
    for position in sorted(range(len(lengths)), key=keys.__getitem__):
        longest = max(longest, lengths[position])
        if batches and len(batches[-1]) < size and (len(batches[-1]) + 1) * longest <= words:
            batches[-1].append(position)
        else:
            batches.append([position])
            longest = lengths[position]
    if random:
        random.shuffle(batches)
    return batches
