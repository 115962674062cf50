"""Preference pairs: a prompt with a chosen and a rejected reply, in JSON or in a table."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import isclose
from typing import NamedTuple

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import SPLIT_NAMES
from annotation.files.formats import NO, SURE, Raw, ReadOptions
from annotation.files.headers import ColumnRole, Header
from annotation.files.json_text import parse_cell
from annotation.files.layouts import ENVELOPE, ID, Layout, Line, envelope_of
from annotation.files.questions import Question
from annotation.files.sources import Source, first_keys
from annotation.files.spools import grouped
from ranking.domain.rules import Rules
from ranking.formats.pair_texts import FIELDS, pair_in

FINAL, UNGRADED = "final", "ungraded"
PAIRS_AS = Question(
    "pairs_as",
    _("Read the pairs as"),
    {FINAL: _("Final labels: the chosen reply is correct"), UNGRADED: _("Candidates to be graded")},
)
QUESTIONS = [PAIRS_AS]

_AS_FINAL = _(
    "The reply that was chosen for a prompt counts as correct, and the others do not. "
    "To have people grade them instead, choose so in the preview, or with --pairs-as ungraded."
)
_BEST = Rules().weight_o


class _Choice(NamedTuple):
    line: int
    context: list[Json]
    chosen: str
    rejected: str
    margin: float | None
    envelope: Json


def fit(file: Source, options: ReadOptions) -> int:
    """Above chats, since many sets have the chosen one again under `messages`."""
    keys = first_keys(file)
    return SURE + 1 if keys >= {"chosen", "rejected"} and not keys & {"candidates", "text"} else NO


def read(files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
    for file in files:
        with located(file=file.name):
            for line, record in _contexts(islice(file.records(), options.most_rows), options):
                yield Raw(record, file.name, line)


def _contexts(rows: Iterable[tuple[int, Json]], options: ReadOptions) -> Iterator[tuple[int, Json]]:
    """The pairs of one prompt make one item, unless they have ids of their own."""
    is_final = options.ask(PAIRS_AS, otherwise=FINAL) == FINAL
    if is_final:
        options.notes.add(_AS_FINAL)
    for _key, own in grouped(_choices(rows, options)):
        choices = [_Choice(*each) for each in own]
        texts = dict.fromkeys(text for each in choices for text in (each.chosen, each.rejected))
        scores = _by_margins(choices) or _by_wins(choices)
        best = max(scores.values())
        if not is_final:
            candidates: list[Json] = [{"text": text} for text in sorted(texts)]  # in no telling order
        elif best == min(scores.values()):
            options.losses[_("Prompts whose pairs cancel out, which were left ungraded: {count}.")] += 1
            candidates = [{"text": text} for text in texts]
        else:
            candidates = [
                {"text": text, "score": scores[text], "correct": scores[text] == best} for text in texts
            ]
        yield choices[0].line, _shared(choices) | {"context": choices[0].context, "candidates": candidates}


def _choices(rows: Iterable[tuple[int, Json]], options: ReadOptions) -> Iterator[tuple[str, _Choice]]:
    for line, row in rows:
        with located(line=line):
            pair = pair_in(row, options.losses)
        if not pair:
            continue
        rest = {name: value for name, value in row.items() if name not in FIELDS and value is not None}
        is_ours = rest.keys() == {"id", "split", "margin"} and type(rest["margin"]) in (int, float)
        margin = rest.pop("margin") if is_ours else None
        names = ["id", "group", *(["split"] if str(rest.get("split")).lower() in SPLIT_NAMES else [])]
        envelope = {name: rest.pop(name) for name in names if name in rest}
        envelope["meta"] = rest.pop("meta") | rest if isinstance(rest.get("meta"), dict) else rest
        context = [turn._asdict() for turn in pair.context]
        key = repr(([envelope.get(name) for name in ("id", "group", "split")], context))
        yield key, _Choice(line, context, pair.chosen, pair.rejected, margin, envelope)


def _by_margins(choices: list[_Choice]) -> dict[str, float] | None:
    """Our export gives the differences of the scores, but not where they begin."""
    scores = {each.chosen: _BEST for each in choices}
    for each in choices:
        scores[each.rejected] = min(scores.get(each.rejected, _BEST), _BEST - (each.margin or 0))
    fits = (
        each.margin and isclose(scores[each.chosen] - scores[each.rejected], each.margin) for each in choices
    )
    return scores if all(fits) else None


def _by_wins(choices: list[_Choice]) -> dict[str, float]:
    """From 10 for a reply that is always chosen, to −10 for one that never is."""
    won, lost = Counter(each.chosen for each in choices), Counter(each.rejected for each in choices)
    return {text: _BEST * (won[text] - lost[text]) / total for text, total in (won + lost).items()}


def _shared(choices: list[_Choice]) -> Json:
    """A field on which the rows differ keeps a value for each."""
    metas = [each.envelope["meta"] for each in choices]
    meta: Json = {}
    for name in dict.fromkeys(name for each in metas for name in each):
        values = [each.get(name) for each in metas]
        meta[name] = values[0] if values.count(values[0]) == len(values) else values
    return choices[0].envelope | {"meta": meta or None}


def _records(
    lines: Iterator[Line], header: Header, file: Source, options: ReadOptions
) -> Iterator[tuple[int, Json]]:
    def rows() -> Iterator[tuple[int, Json]]:
        for line in lines:
            with located(line=line.number):
                texts = {
                    name: _cell(line.cells.get(name, ""), name) for name in ("prompt", "chosen", "rejected")
                }
                if not texts["prompt"] and "prompt" in header.roles:
                    raise Problem("This field is required.").at(field="prompt")
            yield line.number, texts | envelope_of([line])

    return _contexts(rows(), options)


def _cell(text: str, field: str) -> object:
    if text.startswith("[{'"):
        raise Problem("This is a list as Python prints it. Save the pairs as JSON or Parquet.").at(
            field=field
        )
    listed = parse_cell(text)
    is_chat = isinstance(listed, list) and listed and isinstance(listed[0], dict) and "role" in listed[0]
    return listed if is_chat else text


_ROLES = {
    "id": ID,
    "prompt": ColumnRole(_("Prompt"), "prompt|question|instruction|query|context|プロンプト|質問|文脈"),
    "chosen": ColumnRole(_("Chosen reply"), "chosen(reply|response|answer)?|responsechosen", required=True),
    "rejected": ColumnRole(
        _("Rejected reply"), "rejected(reply|response|answer)?|responserejected", required=True
    ),
    **{name: ENVELOPE[name] for name in ("group", "split", "meta")},
}
_EXAMPLE = [
    ["prompt", "chosen", "rejected"],
    ["雨が降ってきた", "傘は持ってる？", "カレーが好きです"],
    ["お腹がすいた", "何が食べたいですか？", "海は広いですね"],
]
LAYOUT = Layout("pairs", _("Preference pairs"), _ROLES, _records, _EXAMPLE, QUESTIONS)
