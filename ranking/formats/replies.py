"""From a dialogue to contexts, each with the reply that really followed as its one candidate."""

from collections.abc import Iterator, Mapping, Sequence

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.files.formats import Losses
from annotation.files.json_chats import Turn
from annotation.files.made_ids import ChatIds
from ranking.domain.records import SYSTEM, USER
from ranking.formats.speakers import NOTICE, PERSON

CONTEXT_TURNS = 20

NO_ANSWER = _("Turns that follow the same speaker's own, and so became no candidate: {count}.")
NOTICES = _("System prompts, notices and tools' output, which are no turns: {count}.")
EMPTY = _("Empty turns, which were left out: {count}.")
NO_REPLY = _("Graded turns that are no reply, whose grades were left out: {count}.")


def replies(
    name: str, turns: Sequence[Turn], sides: Mapping[str, str], losses: Losses
) -> Iterator[tuple[int, Json]]:
    """The index and record of each of the system's turns. Among people, each in turn is the system."""
    ids, before = ChatIds(name), list[Turn]()
    losses[_("Chats in which no speaker is the system: {count}.")] += not {SYSTEM, PERSON} & {*sides.values()}
    for index, turn in enumerate(turns):
        if turn.is_empty:
            losses[EMPTY] += 1
        elif sides[turn.speaker] == NOTICE:
            losses[NOTICES] += 1
        else:
            context = [] if sides[turn.speaker] == USER else _context(before, turn.speaker, sides)
            if context and context[-1]["speaker"] == SYSTEM:
                losses[NO_ANSWER] += 1
            elif sides[turn.speaker] != USER:
                losses[_("Contexts cut to their last 20 turns: {count}.")] += len(before) > CONTEXT_TURNS
                candidates = [{"text": turn.text, "used": True}]
                yield index, ids.envelope(index) | {"context": context, "candidates": candidates}
            before.append(turn)


def _context(before: list[Turn], replier: str, sides: Mapping[str, str]) -> list[Json]:
    return [
        {"speaker": SYSTEM if speaker == replier or sides[speaker] == SYSTEM else USER, "text": text}
        for speaker, text in before[-CONTEXT_TURNS:]
    ]
