"""Where contexts' labels contradict each other. Scores always differ a little, so only verdicts count."""

from collections.abc import Sequence

from annotation.kinds.consistency import Labelled, Uses
from ranking.domain.types import CandidateFinal, Content, Final, Label

HAS_SPANS = False


def parts(content: Content, label: Label) -> dict[str, bool]:
    labels = label["candidates"]
    return {
        each["text"]: labels[each["id"]]["correct"] for each in content["candidates"] if each["id"] in labels
    }


def describe(content: Content, label: Label, differing: Sequence[str]) -> list[str]:
    verdicts = parts(content, label)
    return [f"{'○' if verdicts[text] else '△ / ×'} {text}" for text in differing if text in verdicts]


def adopt(model: Labelled, content: Content, final: Final | None) -> Final:
    """Each reply that the model has a label for gets its verdict and its score."""
    labels = model.label["candidates"]
    by_text = {
        each["text"]: labels[each["id"]] for each in model.content["candidates"] if each["id"] in labels
    }
    adopted = {
        each["id"]: CandidateFinal(correct=label["correct"], score=label["score"])
        for each in content["candidates"]
        if (label := by_text.get(each["text"]))
    }
    return {"candidates": (final["candidates"] if final else {}) | adopted}


def phrases(labelled: Sequence[Labelled]) -> dict[str, Uses]:
    return {}
