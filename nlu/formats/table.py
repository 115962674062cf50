"""A row for each utterance, and one more for each annotator's answer."""

import re
from collections.abc import Callable, Collection, Iterator

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.text import normalise
from annotation.files.formats import Losses, ReadOptions
from annotation.files.headers import EXTRA, Column, ColumnRole, Header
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
from annotation.files.stamps import is_untouched
from nlu.domain.editing import moved_spans
from nlu.domain.spans import as_slots, as_spans
from nlu.formats.json_spans import slots_in
from nlu.formats.losses import first_intent
from nlu.formats.markup import marked, unmarked
from nlu.formats.offsets import CODE_POINTS, OFFSETS, UTF16, Convert, converter
from nlu.formats.table_cells import HASH, Intents, slots_role, structure_in
from nlu.formats.tags import TAG, slots_of

NONE = "none"
_WRITTEN = ["text", "intent", "slots", "annotator", "final"]


def _text_role(column: Column) -> str | None:
    """Older doccano writes `id, data, label`."""
    is_data = column.role == EXTRA and column.heading == "data"
    return "text" if is_data and {"id", "intent", "text"} & {*column.beside} == {"id", "intent"} else None


_ROLES = {
    "id": ID,
    "text": ColumnRole(
        _("Text"),
        "text|utterance|utt|sentence|query|テキスト|発話(文|内容)?|本文|文章?|例文",
        required=True,
        by_cells=_text_role,
    ),
    "intent": ColumnRole(
        _("Intent"), "intents?(name|label)?|label|category|意図(ラベル)?|インテント|ラベル|発話意図"
    ),
    "slots": ColumnRole(
        _("Slots"),
        "slots?|entity|entities|spans?|tags|iob|スロット|エンティティ|固有表現",
        by_cells=slots_role,
    ),
    "annotator": ANNOTATOR,
    "final": FINAL,
    **ENVELOPE,
}
_EXAMPLE = [
    ["id", "text", "intent", "slots"],
    ["example-1", "上野から仙台まで", "AskRoute", "[上野](departure)から[仙台](destination)まで"],
    ["example-2", "明日の札幌の天気", "CheckWeather", "date=明日; city=札幌"],
    ["example-3", "こんにちは", "Greet", NONE],
    ["example-4", "近くの本屋を探して", "", ""],
]


def _records(
    lines: Iterator[Line], header: Header, file: Source, options: ReadOptions
) -> Iterator[tuple[int, Json]]:
    intents, losses = Intents(header, options), options.losses
    convert = _converter(header, options)
    if "annotator" in header.roles:
        keyed = ((_key(line.cells), line) for line in lines)
        groups = ([Line(*line) for line in own] for _key, own in grouped(keyed))
    else:
        groups = ([line] for line in lines)
    for own in groups:
        stored = _stored_text(own[0].cells, options)
        if not (text := the_one(own, "text") or stored()):
            raise Problem("The text is empty.").at(line=own[0].number, field="text")
        record: Json = envelope_of(own) | {"text": text, "annotations": []}
        for number, cells in own:
            with located(line=number):
                label = first_intent(intents.names(cells["intent"]), losses) if "intent" in cells else {}
                if "slots" in cells:
                    with located(field="slots"):
                        label["slots"] = _slots(cells["slots"], text, losses, convert, stored)
                elif label and "slots" in header.roles and "final" not in header.roles:
                    empty = _(
                        "Empty slots cells, taken as not labelled (write “none” for no slots): {count}."
                    )
                    losses[empty] += 1
                if label and "annotator" in cells:
                    record["annotations"].append({"annotator": cells["annotator"].strip(), **label})
                elif any(record.get(part, given) != given for part, given in label.items()):
                    raise Problem("It already has another final label.")
                elif label:
                    # Only an export has this column, for there a label may merely follow from the answers.
                    is_final = "final" not in header.roles or as_switch(cells.get("final", "no"))
                    record |= label | {"final": is_final}
        yield own[0].number, record


def _stored_text(cells: Json, options: ReadOptions) -> Callable[[], str]:
    """It gives the text of the item that the row updates, or nothing. Few rows need it."""

    def find() -> str:
        content = options.known is not None and options.known.content(cells.get("id", "").strip())
        return content["text"] if content else ""

    return find


def _edits(cells: Json, edited: Collection[str]) -> Json:
    """An edited label is a final one, unless it is on an annotator's row."""
    if not {"intent", "slots", "annotator", "final"} & {*edited}:
        return {}
    if "annotator" in cells or "final" in edited:
        return {role: cells[role] for role in ("intent", "slots", "annotator", "final") if role in cells}
    return {"final": "true"}


def _converter(header: Header, options: ReadOptions) -> Convert | None:
    if {*_WRITTEN} <= {*header.headings}:  # an export's offsets are what they are
        return None
    is_doccanos = "id" in header.headings and header.headed("slots") == ["label"]
    return converter(options, UTF16 if is_doccanos else CODE_POINTS)


def _key(cells: Json) -> str:
    """A space before the text would move its offsets, but one after it changes nothing."""
    return cells.get("id", "").strip() or cells.get("text", "").rstrip()


def _slots(
    cell: str, text: str, losses: Losses, convert: Convert | None, stored: Callable[[], str]
) -> object:
    if normalise(cell) in (NONE, "-", "なし", "無し"):
        return []
    if isinstance(listed := structure_in(cell), list):
        marks = [list(each) if isinstance(each, tuple) else each for each in listed]
        return slots_in(marks, text, losses, convert)
    if (found := unmarked(cell, losses))["text"].strip() == text.strip():
        shift = len(text) - len(text.lstrip()) - (len(found["text"]) - len(found["text"].lstrip()))
        return [
            slot | {"start": slot["start"] + shift, "end": slot["end"] + shift} for slot in found["slots"]
        ]
    if found["slots"] and is_untouched(found["text"], stored()):  # only the text's own cell was corrected
        return as_slots(moved_spans(as_spans(found["slots"]), found["text"], text)[0])
    words, tags = [word.span() for word in re.finditer(r"\S+", text)], cell.split()
    if len(words) == len(tags) and all(map(TAG.fullmatch, tags)):
        return slots_of(words, tags)
    pairs = [
        re.fullmatch(r"(.+?)[=＝:：](.+)", each.strip()) for each in re.split("[;；\n]", cell) if each.strip()
    ]
    if found["slots"] or not all(pairs):
        raise Problem(
            "Write the slots as name=words; name=words, or repeat the text with [words](name) in it."
        )
    return [_find(pair[2].strip(), pair[1].strip(), text) for pair in pairs if pair]


def _find(words: str, label: str, text: str) -> Json:
    starts = [found.start() for found in re.finditer(f"(?={re.escape(words)})", text)]
    if len(starts) != 1:
        raise Problem(
            "“{words}” occurs {count} times in the text, not once. Repeat the text with [words](name) in it.",
            words=words[:40],
            count=len(starts),
        )
    return {"start": starts[0], "end": starts[0] + len(words), "label": label}


def _rows(record: Json) -> Iterator[Json]:
    text, answers = record["text"], record.get("annotations", [])
    is_labelled = bool(record.keys() & {"intent", "slots"})
    is_final = record.get("final") or (is_labelled and not answers)
    own: list[Json] = [record | {"final": "true" if is_final else None}] if is_labelled or not answers else []
    for label in [*own, *answers]:
        cells = {name: label.get(name) for name in ("intent", "annotator", "final")} | {
            "text": text,
            "slots": None,
        }
        if label.get("slots"):
            cells["slots"] = marked(text, label["slots"]) or to_json(label["slots"])
        elif "slots" in label:
            cells["slots"] = NONE
        yield cells


LAYOUT = Layout(
    "utterances", _("Utterances"), _ROLES, _records, _EXAMPLE, [HASH, OFFSETS], _edits, ids_suffice=True
)
WRITERS = table_writers(_WRITTEN, _rows)
