"""A row for each context, with a column for each system's reply."""

import re
from collections.abc import Iterator
from statistics import median

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.text import normalise
from annotation.files.formats import GUESS, NO, ReadOptions
from annotation.files.headers import EXTRA, Column, ColumnRole, Header, find_header, fold
from annotation.files.layouts import ENVELOPE, ID, Layout, Line
from annotation.files.sources import Source
from ranking.formats import naming, table
from ranking.formats.cells import GRADE, NAMELESS, grade_of

_REPLY = rf"(?i:{table.REPLY}|output|answer|出力|回答)"
_AROUND = re.compile(
    rf"{_REPLY}(?:[\s_:：-]+|\s*[(（\[【])(?P<after>.+?)[)）\]】]?|(?P<before>.+?)(?:[\s_-]+|の){_REPLY}"
)
_MODEL = re.compile(
    r"gpt|claude|gemini|gemma|llama|qwen|mistral|swallow|baseline|ours|proposed|ベースライン|提案"
    r"|(system|model|prompt|システム|モデル|プロンプト|手法)([a-z]|\d+)$|\d+b$"
)
_SENTENCE_END = re.compile(r"([。．.！!？?]|[でま]す[ねよか]|[だよ]ね)$")
_NO_SYSTEM = re.compile(
    r"(note|memo|comment|remark|topic|category|domain|persona|title|source|url|date|time|instruction"
    r"|knowledge|situation|system|systemprompt|label|intent|text|tag|id)s?"
    r"|.*(備考|メモ|コメント|話題|カテゴリー?|ペルソナ|出典|日付|日時|指示|状況|意図|ラベル|理由)|システム(プロンプト)?"
)


def _role_by_cells(column: Column) -> str | None:
    """Replies are texts that differ from row to row, unlike categories, numbers and marks."""
    cells = [cell.strip() for cell in column.cells]
    if column.role != EXTRA or _NO_SYSTEM.fullmatch(fold(system_of(column.heading))) or _are_marks(cells):
        return None
    has_words = 2 * sum(bool(re.search(r"[^\W\d_]", cell)) for cell in cells) > len(cells)
    is_text = median(map(len, cells)) >= 4 and (2 * len(set(cells)) > len(cells) or _are_stock_replies(cells))
    return "system_reply" if has_words and (is_text or _is_plain(column.heading)) else None


def _are_stock_replies(cells: list[str]) -> bool:
    """A dull system repeats itself as a category does, but in whole sentences."""
    return len(set(cells)) > 2 and 2 * sum(bool(_SENTENCE_END.search(cell)) for cell in cells) > len(cells)


def _are_marks(cells: list[str]) -> bool:
    return 2 * sum(bool(grade_of(cell)) for cell in cells) > len(cells)


def _is_plain(heading: str) -> bool:
    """Whether the heading alone says that it is a system's."""
    return bool(_MODEL.search(fold(heading)) or system_of(heading) != heading.strip())


def system_of(heading: str) -> str:
    """`reply_gpt-4` and `応答（GPT-4）` are the replies of one that is named within them."""
    found = _AROUND.fullmatch(heading.strip())
    name = found and (found["after"] or found["before"]).strip()
    return name if name and not name.isdecimal() else heading.strip()


_ROLES = {
    "id": ID,
    "context": table.ROLES["context"],
    "system_reply": ColumnRole(
        _("Reply of the system in the heading"), "(?!)", required=True, many=True, by_cells=_role_by_cells
    ),
    **ENVELOPE,
}
_EXAMPLE = [
    ["id", "context", "baseline", "proposed"],
    ["example-1", "雨が降ってきた", "そうなんですね", "傘は持ってる？"],
    ["example-2", "system: 休みは何をしますか？\nuser: 山に登ります", "海は広いですね", "どこの山ですか？"],
]


class _Wide(Layout):
    def fit(self, file: Source, options: ReadOptions) -> int:
        """Never a guess, since any table has columns of text."""
        if (fit := super().fit(file, options)) <= GUESS:
            return NO
        if "system_reply" in options.columns.values():
            return fit + len(table.ROLES)
        header, as_candidates = find_header(file, _ROLES, options), find_header(file, table.ROLES, options)
        replies, candidates = header.headed("system_reply"), as_candidates.headed("candidate")
        plain = list(filter(_is_plain, replies))
        if candidates:  # such as 応答（GPT-4）, where that layout takes the brackets for a remark
            has_names = len(candidates) > 1 and len(set(map(fold, candidates))) == 1
            return fit + 1 if has_names and {*candidates} <= {*plain} else NO
        may_be_utterances = "発話" in header.headed("context")[0]
        return fit if plain or (len(replies) > 1 and not may_be_utterances) else NO

    def nearness(self, file: Source, options: ReadOptions) -> tuple[int, int]:
        return -len(_ROLES), 0


def _records(
    lines: Iterator[Line], header: Header, file: Source, options: ReadOptions
) -> Iterator[tuple[int, Json]]:
    systems = [system_of(heading) for heading in header.headed("system_reply")]
    if twice := next((name for name in systems if systems.count(name) > 1), None):
        raise Problem("Two columns are of the system “{name}”.", name=twice).at(line=header.line)
    graders = {heading: found for heading in header.headed(EXTRA) if (found := _grader(heading, systems))}
    one_each = (each for line in lines for each in _lines_of(line, systems, graders, options))
    return table.contexts(one_each, lambda system: _noted(system, options))


def _noted(system: str | None, options: ReadOptions) -> Json:
    options.notes.add(naming.NAMED, str(system))
    return {"system": system}


def _grader(heading: str, systems: list[str]) -> tuple[str, str] | None:
    """The system and the person of a heading such as `gpt-4 grade` or `gpt-4 佐藤`."""
    named = [name for name in systems if normalise(heading).startswith(normalise(name))]
    if not named:
        return None
    system = max(named, key=len)
    rest = heading[len(system) :]
    if re.match("[0-9A-Za-z]", rest):
        return None
    person = rest.strip(" 　_-:：の()（）")
    return system, NAMELESS if not person or re.fullmatch(GRADE.headings, fold(person)) else person


def _lines_of(
    line: Line, systems: list[str], graders: dict[str, tuple[str, str]], options: ReadOptions
) -> Iterator[Line]:
    """The row as the other layout has it: one line for each reply."""
    shared = dict(line.cells)
    replies, extras = shared.pop("system_reply", {}), shared.pop(EXTRA, {})
    if not replies:
        raise Problem("This row has no system's reply.").at(line=line.number)
    options.losses[_("Empty cells where a system gave no reply: {count}.")] += len(systems) - len(replies)
    marks = {heading: cell for heading, cell in extras.items() if heading in graders and grade_of(cell)}
    shared[EXTRA] = {heading: cell for heading, cell in extras.items() if heading not in marks}
    options.losses[_("Cells of other columns, kept under “meta”: {count}.")] -= len(marks)
    for heading, text in replies.items():
        system = system_of(heading)
        votes = {graders[each][1]: cell for each, cell in marks.items() if graders[each][0] == system}
        own = {"candidate": {heading: text}, "candidate_system": system, "votes": votes}
        yield Line(line.number, shared | own)


LAYOUT = _Wide("systems", _("Contexts with a column for each system"), _ROLES, _records, _EXAMPLE)
