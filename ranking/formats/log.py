"""Dialogue logs: a row for each turn."""

from collections.abc import Iterator

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.text import check_text
from annotation.files.formats import ReadOptions, id_prefixes
from annotation.files.headers import ColumnRole, Header
from annotation.files.json_chats import Turn
from annotation.files.layouts import DIALOGUE_HEADINGS, ENVELOPE, Layout, Line, envelope_of, the_one
from annotation.files.sources import Source
from annotation.files.spools import grouped
from ranking.formats import dialogue_column, naming
from ranking.formats.cells import GRADE, VOTES, as_number, votes_in
from ranking.formats.replies import NO_REPLY, replies
from ranking.formats.speakers import SPEAKERS, Speakers, folded

_ROLES = {
    "dialogue": ColumnRole(
        _("Dialogue"),
        f"{DIALOGUE_HEADINGS}|dialog(ue)?|conversation|session|group|対話|会話",
        note=_("The column that tells the dialogues apart: {names}."),
        by_rows=dialogue_column.find,
    ),
    "turn": ColumnRole(_("Number of the turn"), "turn(id|no|index|number)?|(ターン|発話)番号|ターン|順番"),
    "speaker": ColumnRole(
        _("Speaker"), "speaker(id)?|role|from|who|sender|(発話|発言|話)者(id|名)?|話し手", required=True
    ),
    "text": ColumnRole(
        _("Text"),
        "text|utterance|message|content|テキスト|(発話|発言)(文|内容)?|本文|内容|メッセージ",
        required=True,
    ),
    "candidate_system": naming.column_role("(?!)", fewest_models=2),
    "grade": GRADE,
    "votes": VOTES,
    "split": ENVELOPE["split"],
}
_UNDIVIDED = _(
    "No column tells the dialogues apart, so each of these is one chat, in one split: {names}. "
    "If one does, choose it in the preview, or with --column HEADING=dialogue."
)
_NUMBERED = _("No column tells the dialogues apart, so one begins where the turns' numbers do: {names}.")
_EXAMPLE = [
    ["dialogue", "speaker", "text"],
    ["chat-1", "user", "雨が降ってきた"],
    ["chat-1", "system", "傘は持ってる？"],
    ["chat-1", "user", "家に忘れた"],
    ["chat-1", "system", "駅の売店で買えますよ"],
    ["chat-2", "user", "お腹がすいた"],
    ["chat-2", "system", "何が食べたいですか？"],
]


def _records(
    lines: Iterator[Line], header: Header, file: Source, options: ReadOptions
) -> Iterator[tuple[int, Json]]:
    [prefix] = id_prefixes([file], None)
    names: dict[str, None] = {}
    speakers, losses, name_system = None, options.losses, naming.namer(file, options)

    def noted(line: Line) -> Line:
        names.setdefault(line.cells.get("speaker", ""))
        return line

    if "dialogue" not in header.roles:
        options.notes.add(_NUMBERED if "turn" in header.roles else _UNDIVIDED, prefix)
    for name, own in _chats(map(noted, lines), header, prefix):
        speakers = speakers or Speakers(filter(None, names), options)  # every row has been read by now
        graded = sum(bool(votes_in(line)) for line in own)
        split, turns = the_one(own, "split"), list(map(_turn, own))
        with located(line=own[0].number):
            sides = speakers.sides(turn.speaker for turn in turns if turn.speaker)
        of_chat = next(filter(None, (line.cells.get("candidate_system") for line in own)), None)
        for index, record in replies(name, turns, sides, losses):
            record["candidates"][0] |= name_system(own[index].cells.get("candidate_system", of_chat))
            record["candidates"][0]["votes"] = votes = votes_in(own[index])
            graded -= bool(votes)
            yield own[index].number, record | envelope_of([own[index]]) | {"split": split}
        losses[NO_REPLY] += graded


def _chats(lines: Iterator[Line], header: Header, prefix: str) -> Iterator[tuple[str, list[Line]]]:
    """The name and the rows of each. Logs that were joined end to end may have two of one name."""
    is_named = "dialogue" in header.roles
    for name, rows in grouped(_by_dialogue(lines, prefix)):
        own = (Line(*row) for row in rows)
        if "turn" not in header.roles:
            yield name, list(own)
            continue
        for number, chat in enumerate(_renumbered(own, by_speaker=is_named), start=1):
            yield name if is_named or number == 1 else f"{name}:{number}", sorted(chat, key=_place)


def _by_dialogue(lines: Iterator[Line], prefix: str) -> Iterator[tuple[str, Line]]:
    """A row that names no dialogue goes on from the one above. A bare number is only unique in its file."""
    name = prefix
    for line in lines:
        if given := line.cells.get("dialogue", "").strip():
            number = given.removesuffix(".0")  # as pandas writes a column with gaps
            name = f"{prefix}:{number}" if number.isdecimal() and len(number) < 7 else given
        yield name, line


def _renumbered(lines: Iterator[Line], by_speaker: bool) -> Iterator[list[Line]]:
    """A turn's number that comes again, but for the very next row, begins another chat."""
    chat: list[Line] = []
    seen: set[tuple[float, object]] = set()
    for line in lines:
        turn = _place(line), by_speaker and line.cells.get("speaker")
        if turn in seen and turn[0] != _place(chat[-1]):
            yield chat
            chat, seen = [], set()
        chat.append(line)
        seen.add(turn)
    yield chat


def _place(line: Line) -> float:
    with located(line=line.number, field="turn"):
        return as_number(line.cells.get("turn", ""))


def _turn(line: Line) -> Turn:
    speaker, text = folded(line.cells.get("speaker", "")), line.cells.get("text", "")
    if text and not speaker:
        raise Problem("This field is required.").at(line=line.number, field="speaker")
    with located(line=line.number, field="text"):
        return Turn(speaker, text and check_text(text))


LAYOUT = Layout("log", _("Dialogue log"), _ROLES, _records, _EXAMPLE, [SPEAKERS, naming.SYSTEM_FROM])
