"""Train, dev and test by a hash of the group, so that one dialogue never straddles two splits."""

import hashlib
from collections.abc import Mapping
from typing import Any, TypeVar

from annotation.core.text import normalise

TRAIN, DEV, TEST = SPLITS = ("train", "dev", "test")
SPLIT_NAMES = {split: split for split in SPLITS} | {"valid": DEV, "validation": DEV}

Grouped = TypeVar("Grouped", bound=Mapping[str, Any])
"""Any row that has its `group`."""

FEWEST_CHECKED = 20


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def named_group(name: str) -> str:
    return digest(f"group:{name}")


def group_of_text(text: str) -> str:
    return digest(f"text:{normalise(text)}")


def deal(group: str, dev_share: int, test_share: int) -> str:
    """The split of a group, given shares in percent."""
    point = 100 * _point("split", group)
    if point < test_share:
        return TEST
    return DEV if point < test_share + dev_share else TRAIN


def hold_out(
    examples: list[Grouped], share: float = 0.1, most: int = 1000
) -> tuple[list[Grouped], list[Grouped]]:
    """Part training examples into (train, dev) by whole groups, for a project that has no dev split."""
    eligible = fit_to_measure(examples)
    wanted = min(most, max(1, round(share * len(eligible))))
    order = sorted(eligible, key=lambda example: _point("hold-out", example["group"]))
    held_groups = {example["group"] for example in order[:wanted]}
    held = [example["group"] in held_groups for example in examples]
    if 2 * sum(held) > len(examples):
        # A few huge groups: whole ones would leave too little to learn from, so take the end of the data.
        return examples[:-wanted], examples[-wanted:]
    return (
        [example for example, out in zip(examples, held, strict=True) if not out],
        [example for example, out in zip(examples, held, strict=True) if out],
    )


def fit_to_measure(examples: list[Grouped]) -> list[Grouped]:
    """Those whose label a person has seen, if there are enough. A cluster's or a filter's are too easy."""
    checked = [example for example in examples if not example.get("is_unchecked")]
    return checked if len(checked) >= FEWEST_CHECKED else examples


def _point(salt: str, group: str) -> float:
    """A place in [0, 1). The salts are fixed, so a file gets the same split in every installation."""
    return int(digest(f"{salt}:{group}")[:12], 16) / 16**12
