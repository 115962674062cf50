"""A row for each candidate, with a column for each annotator; or a row for each vote."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.files.formats import Losses, ReadOptions
from annotation.files.headers import ColumnRole, Header
from annotation.files.json_text import parse_cell
from annotation.files.jsonl import to_json
from annotation.files.layouts import (
    ANNOTATOR,
    ENVELOPE,
    FINAL,
    ID,
    Layout,
    Line,
    as_switch,
    envelope_of,
    table_writers,
    the_one,
)
from annotation.files.sources import Source
from annotation.files.spools import grouped
from ranking.domain.records import USER
from ranking.domain.rules import SYMBOLS
from ranking.formats import naming
from ranking.formats.cells import GRADE, NAMELESS, VOTES, as_number, votes_in
from ranking.formats.speakers import speaker_of

REPLY = "candidate|reply|response|応答(候補|文)?|(返答|発話)?候補|返答|返事"
ROLES = {
    "id": ID,
    "context": ColumnRole(
        _("Context"),
        "context|history|prompt|文脈|コンテキスト|(対話|会話)履歴|(ユーザー?)?発話",
        required=True,
    ),
    "candidate": ColumnRole(_("Candidate"), rf"({REPLY})(text|\d+)?", required=True, many=True),
    "candidate_id": ColumnRole(_("Candidate's id"), f"({REPLY})id"),
    "candidate_system": naming.column_role(f"({REPLY})system", fewest_models=1),
    "candidate_meta": ColumnRole(_("Candidate's metadata"), f"({REPLY})meta"),
    "annotator": ANNOTATOR,
    "grade": GRADE,
    "reason": ColumnRole(_("Reason for △ or ×"), "(grade|vote)reason|errortype|(エラー|誤り)類型"),
    "votes": VOTES,
    "used": ColumnRole(_("Used by the system"), "used|採用|使用"),
    "system_score": ColumnRole(_("The system's score"), "systemscore|システムスコア"),
    "score": ColumnRole(_("Score"), "score|スコア|得点"),
    "correct": ColumnRole(_("Correct"), "correct|正解"),
    "final": FINAL,
    **ENVELOPE,
}
_DETAILS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("used", "correct", "final"), as_switch),
    **dict.fromkeys(("system_score", "score"), as_number),
}
_SOURCE: dict[str, Callable[[str], object]] = {"candidate_system": str.strip, "candidate_meta": parse_cell}
_SWITCHES = {True: "true", False: "false", None: None}
_DECIDED = re.compile(r"(?i:true) ?\((.)\)")  # a decision whose score does not tell its grade
_EXAMPLE = [
    ["id", "context", "candidate", "annotator A", "annotator B", "annotator C"],
    ["example-1", "雨が降ってきた", "傘は持ってる？", "○", "○", "△"],
    ["example-1", "雨が降ってきた", "カレーが好きです", "×", "×", "×"],
    ["example-2", "system: 休みは何をしますか？\nuser: 山に登ります", "どこの山ですか？", "", "", ""],
    ["example-2", "system: 休みは何をしますか？\nuser: 山に登ります", "海は広いですね", "", "", ""],
]


def _records(
    lines: Iterator[Line], header: Header, file: Source, options: ReadOptions
) -> Iterator[tuple[int, Json]]:
    losses = options.losses if "annotator" in header.roles else None
    return contexts(lines, naming.namer(file, options), losses)


def contexts(
    lines: Iterator[Line], name_system: naming.Namer, nameless: Losses | None = None
) -> Iterator[tuple[int, Json]]:
    """`nameless` counts the votes without an annotator, in a table that has a column for them."""
    for _key, rows in grouped(_keyed(lines)):
        own = [Line(*row) for row in rows]
        if not (context := the_one(own, "context")):
            raise Problem("This field is required.").at(line=own[0].number, field="context")
        _name_systems(own, name_system)
        if nameless is not None:
            _name_the_nameless(own, nameless)
        record: Json = envelope_of(own) | {"context": _turns(context), "candidates": _candidates(own)}
        if "id" not in record and any("system" in each for each in record["candidates"]):
            record["id"] = naming.shared_id(record["context"], group=record.get("group"))
        yield own[0].number, record


def _name_systems(lines: list[Line], name_system: naming.Namer) -> None:
    """Of the rows of one reply, it is enough for the first to name its system."""
    above: Json = {}
    for _number, cells in lines:
        own = cells.pop("candidate_system", None)
        if own is None and cells.get("candidate") == above.get("candidate"):
            own = above.get("candidate_system")
        if system := name_system(own).get("system"):
            cells["candidate_system"] = system
        above = cells


def _name_the_nameless(lines: list[Line], losses: Losses) -> None:
    """Else the second such vote on a reply would be taken for a second listing of it."""
    seen: Counter[str] = Counter()
    for _number, cells in lines:
        if "grade" in cells and "annotator" not in cells:
            texts = [text.strip() for text in cells.get("candidate", {}).values()]
            seen[reply := to_json([_which(cells), texts])] += 1
            cells["annotator"] = NAMELESS if seen[reply] == 1 else f"{NAMELESS}-{seen[reply]}"
            losses[_("Votes with an empty annotator cell, named by their order: {count}.")] += 1


def _which(cells: Json) -> tuple[str, str]:
    """What tells two candidates with one text apart: the id, or else the system."""
    key = cells.get("candidate_id", "").strip()
    return key, "" if key else cells.get("candidate_system", "")


def _keyed(lines: Iterator[Line]) -> Iterator[tuple[str, Line]]:
    """A row with neither id nor context goes on from the one above, as under a merged cell."""
    key = context = ""
    for line in lines:
        cells = line.cells
        above, context = context, cells.get("context", context).strip()
        if "id" in cells:
            key = to_json(cells["id"].strip())
        elif context != above or "group" in cells:
            key = to_json([cells.get("group", "").strip(), context])
        yield key, line


def _candidates(lines: list[Line]) -> list[Json]:
    rows: dict[tuple[str, str, str, int], list[Line]] = defaultdict(list)
    seen: Counter[tuple[str, str, str, str]] = Counter()
    spellings: dict[tuple[str, str, str, int], str] = {}
    for line in lines:
        cells = line.cells
        texts = list(cells.get("candidate", {}).values())
        if not texts:
            raise Problem("This field is required.").at(line=line.number, field="candidate")
        if len(texts) > 1 and cells.keys() & {"grade", "votes", "candidate_id", "candidate_meta", *_DETAILS}:
            problem = Problem("This row has several candidates, so it is unclear which one is graded.")
            raise problem.at(line=line.number)
        for text in texts:
            key, system = _which(cells)
            # A reply that is listed twice is two candidates, and each person grades both.
            listing = key, system, text.strip(), cells.get("annotator", "").strip()
            identity = key, system, text.strip(), 0 if key else seen[listing]
            seen[listing] += 1
            spellings.setdefault(identity, text)
            rows[identity].append(line)
    candidates = []
    for identity, own in rows.items():
        candidate: Json = {
            "id": identity[0] or None,
            "text": spellings[identity],
            "votes": [vote for line in own for vote in votes_in(line)],
        }
        for name, parse in (_DETAILS | _SOURCE).items():
            if cell := the_one(own, name):
                with located(line=own[0].number, field=name):
                    if name == "final" and (graded := _DECIDED.fullmatch(cell.strip())):
                        candidate |= {"final": True, "final_grade": graded[1]}
                    else:
                        candidate[name.removeprefix("candidate_")] = parse(cell)
        candidates.append(candidate)
    return candidates


def _turns(cell: str) -> list[Json]:
    """Lines that begin with their speaker; or what the user said; or, for anything else, JSON."""
    if isinstance(listed := parse_cell(cell), list) and listed and isinstance(listed[0], dict):
        return listed
    turns: list[Json] = []
    for line in re.split(r"\r\n?|\n", cell.strip()):
        found = re.fullmatch(r"(.{1,12}?)[:：]\s*(.*)", line)
        if found and (speaker := speaker_of(found[1])):
            turns.append({"speaker": speaker, "text": found[2]})
        elif not turns:
            return [{"speaker": USER, "text": cell}]
        elif line.strip():
            turns[-1]["text"] += f"\n{line}"
    return turns


def _rows(record: Json) -> Iterator[Json]:
    context = "\n".join(f"{turn['speaker']}: {turn['text']}" for turn in record["context"])
    if _turns(context) != record["context"]:
        context = to_json(record["context"])
    for candidate in record["candidates"]:
        get, final_grade = candidate.get, candidate.get("final_grade")
        cells: Json = {
            "context": context,
            "candidate_id": candidate["id"],
            "candidate": candidate["text"],
            "score": get("score"),
            "correct": _SWITCHES[get("correct")],
            "final": f"true ({SYMBOLS[final_grade]})" if final_grade else _SWITCHES[get("final")],
            "used": _SWITCHES[get("used")],
            "system_score": get("system_score"),
            "candidate_system": get("system"),
            "candidate_meta": to_json(candidate["meta"]) if "meta" in candidate else None,
        }
        if not get("votes"):
            yield cells | dict.fromkeys(["annotator", "grade", "grade_reason"])
        for vote in get("votes", ()):
            cells["annotator"], cells["grade"] = vote["annotator"], SYMBOLS[vote["label"]]
            cells["grade_reason"] = vote.get("reason")
            yield cells
            cells = {}  # the next vote's row repeats the others


def _edits(cells: Json, edited: Collection[str]) -> Json:
    """An edited score or verdict is a final label. An old score would contradict a new verdict."""
    vote = ["annotator", "grade", "reason"]
    kept = vote if {*vote} & {*edited} else []
    if "final" in edited:
        kept += ["score", "correct"]
    elif "score" in edited:
        kept += ["correct"]
    is_label = "final" not in edited and bool({"score", "correct"} & {*edited})
    return {role: cells[role] for role in kept if role in cells} | ({"final": "true"} if is_label else {})


LAYOUT = Layout(
    "candidates", _("Contexts and candidates"), ROLES, _records, _EXAMPLE, [naming.SYSTEM_FROM], _edits
)
WRITERS = table_writers(
    [
        "context",
        "candidate_id",
        "candidate",
        "annotator",
        "grade",
        "score",
        "correct",
        "final",
        "used",
        "system_score",
        *_SOURCE,
        "grade_reason",
    ],
    _rows,
)
