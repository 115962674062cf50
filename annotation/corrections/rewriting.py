"""Giving an item other content, with all that was said about it carried over."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from annotation.core.personal.choices import MASK, Choices
from annotation.core.text_edits import stretches
from annotation.corrections import states
from annotation.corrections.states import State
from annotation.kinds.protocol import TaskKind
from annotation.kinds.records import Answer, Content, Final
from annotation.projects.models import Project
from annotation.work import copies

PARTS = ["content", "meta", "final", "needs_answers", "gold", "answers"]


def read(project: Project, pks: Collection[int], rewritten: Collection[int]) -> dict[int, State]:
    """The `PARTS` of these items, under the lock. Those to be `rewritten` first leave their copies."""
    copies.part(project, rewritten)
    return states.read(pks, PARTS)


def doubts(kind: TaskKind[Any], state: State, new: Content) -> list[str]:
    """The judged words that the new content changes. `state` has the `PARTS`."""
    found = (kind.editing.doubts(said, state["content"], new) for said in _all_said(state))
    return list(dict.fromkeys(words for each in found for words in each))


def _all_said(state: State) -> Iterator[Answer | Final]:
    return (each["value"] for each in (state["final"], state["gold"], *state["answers"].values()) if each)


def rewritten(kind: TaskKind[Any], state: State, new: Content, holds: bool = True) -> State:
    """The whole state with that content. Unless the answers hold, what is in doubt is taken out of them."""
    editing, old = kind.editing, state["content"]
    if new == old:
        return state.copy()

    def carried(said: Answer | Final | None) -> Any:
        value = said and editing.carry(said, old, new, holds)
        return None if not value or editing.is_empty(value) else value

    content = new if holds else editing.reopened(old, new)
    after = state | {"content": content, "final": None, "gold": None}
    after["answers"] = {
        seat: {**answer, "value": editing.carry(answer["value"], old, new, holds)}
        for seat, answer in state["answers"].items()
    }
    if (gold := state["gold"]) and (value := carried(gold["value"])):
        after["gold"] = {**gold, "value": value}
    if (final := state["final"]) and (value := carried(final["value"])):
        after["final"] = {**final, "value": value, "replaced": carried(final["replaced"])}
    # A reviewer's decision that left candidates open has closed the item, and a mere typo must not open it.
    if not holds or len(kind.texts(new)) > len(kind.texts(old)):
        after["needs_answers"] = not after["final"] or kind.needs_answers(after["final"]["value"], content)
    return after


def differences(before: State, after: State) -> State:
    stored: dict[str, object] = dict(before)
    return {name: value for name, value in after.items() if value != stored[name]}  # type: ignore[return-value]


def unmasked(edited: str, original: str, choices: Choices) -> str:
    """A text that was edited while masked, with the details back behind the masks that were left alone.

    If the edit would bring a detail to light, its mask stays for good.
    """
    if MASK not in edited or (shown := choices.mask(original)) == original:
        return edited
    if edited == shown:
        return original
    restored = "".join(
        original[part.start : part.end] if part.is_same else edited[part.new_start : part.new_end]
        for part in stretches(shown, edited)
    )
    is_hidden = all(
        new == MASK for old, new in zip(edited, choices.mask(restored), strict=True) if old == MASK
    )
    return restored if is_hidden else edited


def text_behind(given: str, stored: Iterable[str], original: str, choices: Choices) -> str:
    """The same for a file's text. It may be a stored one under other masks, from before a change of mind."""

    def is_masked(text: str) -> bool:
        return len(text) == len(given) and all(
            new in (old, MASK) for old, new in zip(text, given, strict=True)
        )

    if MASK not in given:
        return given
    return next(filter(is_masked, [original, *stored]), None) or unmasked(given, original, choices)


def unmasked_meta(edited: Any, original: Any, choices: Choices) -> Any:
    """The same for metadata, in which the values that were left alone come back."""
    shown = choices.mask_all(original)
    if edited == shown:
        return original
    if isinstance(edited, dict) and isinstance(original, dict):
        names = dict(zip(shown, original, strict=True))
        return {
            names.get(name, name): unmasked_meta(value, original[names[name]], choices)
            if name in names
            else value
            for name, value in edited.items()
        }
    return (
        unmasked(edited, original, choices)
        if isinstance(edited, str) and isinstance(original, str)
        else edited
    )
