"""From a dialogue to contexts, each with the reply that really followed as its one candidate."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotation.domain import Json
from annotation.domain.formats import Losses
from annotation.domain.problems import gettext_noop as _
from ranking.domain.records import SYSTEM, USER
from ranking.formats.cells import speaker_of

CONTEXT_TURNS = 20

NO_ANSWER = _("Turns that follow the same speaker's own, and so became no candidate: {count}.")


class Turn(NamedTuple):
    speaker: str
    text: str


def replies(name: str, turns: Sequence[Turn], losses: Losses) -> Iterator[tuple[int, Json]]:
    """The index and record of each of the system's turns. Among people, each in turn is the system."""
    sides = [speaker_of(turn.speaker) for turn in turns]
    # Where only one side is named as such, the others are the other side.
    if SYSTEM in sides or USER in sides:
        sides = [side or (USER if SYSTEM in sides else SYSTEM) for side in sides]
    for index, turn in enumerate(turns):
        if sides[index] == USER:
            continue
        context = [
            {
                "speaker": sides[earlier] or (SYSTEM if turns[earlier].speaker == turn.speaker else USER),
                "text": turns[earlier].text,
            }
            for earlier in range(max(0, index - CONTEXT_TURNS), index)
        ]
        if context and context[-1]["speaker"] == SYSTEM:
            losses[NO_ANSWER] += 1
            continue
        losses[_("Contexts cut to their last 20 turns: {count}.")] += index > CONTEXT_TURNS
        candidates = [{"text": turn.text, "used": True}]
        yield index, {"id": f"{name}-{index}", "group": name, "context": context, "candidates": candidates}
