"""Phrases from a sheet, from Rasa's training data, or from the spans that are tagged in train."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from annotation.core.personal.choices import MASK
from annotation.core.problems import Problem, located
from annotation.core.splits import TRAIN
from annotation.core.text import check_name, check_text, normalise
from annotation.core.tokens import tokenise
from annotation.files.formats import ReadOptions
from annotation.files.sheets import Row, read_rows
from annotation.files.sources import Source
from annotation.kinds.judgments import Status
from annotation.projects.models import Privacy, Project
from annotation.quality.verdicts import all_verdicts
from nlu.domain.dictionary import ANY_SLOT, key_of, known, stretches
from nlu.domain.spans import as_spans
from nlu.formats import rasa

LONGEST_PHRASE = 100
MOST_PHRASES = 500_000

_TITLE_ROWS = 30
_HEADINGS = {
    "slot": re.compile(r"(slot|entity|label)s?([ _-]?(name|type))?|(スロット|エンティティ|ラベル)名?"),
    "phrase": re.compile(r"(phrase|word|term|text)s?|語句|フレーズ|表記|単語|見出し語?"),
    "value": re.compile(r"values?|値|正規形|代表表記"),
}


class Listed(NamedTuple):
    slot: str
    phrase: str
    value: str = ""
    item: int | None = None
    is_from_example: bool = False
    """The example may be in dev or test, so its phrase gives a value and is no evidence of a slot."""


def read_file(source: Source, slot: str = "") -> list[Listed]:
    """`slot` is for the rows that name none. A folder or an archive is read as one dictionary."""
    found = (_from_rasa(file) if _is_rasa(file) else _from_sheet(file, slot) for file in source.files())
    phrases = list(islice(chain.from_iterable(found), MOST_PHRASES + 1))
    with located(file=source.name):
        if not phrases:
            raise Problem("The file has no phrases.")
        check_count(len(phrases))
    return _with_slots_of_synonyms(phrases)


def check_count(count: int) -> None:
    if count > MOST_PHRASES:
        raise Problem("A project's dictionaries may hold {limit} phrases in all.", limit=MOST_PHRASES)


def _checked(slot: str, phrase: str, value: str) -> Listed:
    with located(field="slot"):
        slot = check_name(slot.strip())
    with located(field="phrase"):
        if len(check_text(phrase := phrase.strip(), LONGEST_PHRASE).splitlines()) > 1:
            raise Problem("The cell has several lines. Give each phrase a row of its own.")
    with located(field="value"):
        return Listed(slot, phrase, (value := value.strip()) and check_name(value))


def _is_rasa(file: Source) -> bool:
    return file.suffix in (".yml", ".yaml") or bool(rasa.fit(file, ReadOptions()))


def _from_rasa(file: Source) -> Iterator[Listed]:
    with located(file=file.name):
        for line, slot, phrase, value in rasa.phrases(file):
            with located(line=line):
                yield _checked(slot or ANY_SLOT, phrase, value)._replace(is_from_example=slot is None)


def _with_slots_of_synonyms(phrases: list[Listed]) -> list[Listed]:
    """Rasa's synonyms name no slot. They take those under which their value is listed too."""
    slots: dict[str, dict[str, None]] = defaultdict(dict)
    wanted = {each.value for each in phrases if _is_synonym(each)}
    for each in phrases:
        if each.slot != ANY_SLOT and (name := each.value or each.phrase) in wanted:
            slots[name][each.slot] = None
    return [
        each._replace(slot=slot)
        for each in phrases
        for slot in ([ANY_SLOT, *slots[each.value]] if _is_synonym(each) else [each.slot])
    ]


def _is_synonym(each: Listed) -> bool:
    return each.slot == ANY_SLOT and not each.is_from_example


def _from_sheet(file: Source, slot: str) -> Iterator[Listed]:
    file.measure()
    rows = read_rows(file)
    first = list(islice(rows, _TITLE_ROWS))
    with located(file=file.name):
        header, columns = _header(first, has_slot=bool(slot))
        for line, cells in chain(first, rows):
            if line <= header.line or cells == header.cells:
                continue
            with located(line=line):
                if len(cells) > len(header.cells):
                    raise Problem("This row has more cells than the header. Put quotes round a comma.")
                given = {name: cells[at] for name, at in columns.items() if at < len(cells)}
                yield _checked(
                    given.get("slot", "").strip() or slot, given.get("phrase", ""), given.get("value", "")
                )


def _header(rows: list[Row], has_slot: bool) -> tuple[Row, dict[str, int]]:
    """Titles may stand above it. A list of one column needs none, if its slot is given."""
    for row in rows:
        named = [
            (name, at)
            for at, cell in enumerate(row.cells)
            for name, pattern in _HEADINGS.items()
            if pattern.fullmatch(normalise(cell))
        ]
        # The very name beats another heading for the same.
        columns = dict(sorted(named, key=lambda pair: (normalise(row.cells[pair[1]]) == pair[0], -pair[1])))
        if "phrase" in columns and (has_slot or "slot" in columns):
            return row, columns
    if not rows or (has_slot and all(len(row.cells) == 1 for row in rows)):
        return Row(0, [""]), {"phrase": 0}
    raise Problem(
        "The table needs a header with the columns “slot”, “phrase” and, optionally, “value”. "
        "For a plain list of phrases, name its slot."
    ).at(line=rows[0].line)


def from_train(project: Project) -> list[Listed]:
    """Each phrase under its commonest slot, if at least half of its occurrences are tagged."""
    tagged: dict[str, Counter[str]] = defaultdict(Counter)
    first: dict[str, tuple[str, int]] = {}
    texts = []
    items = project.items.filter(split=TRAIN, unmasked__isnull=True).exclude(privacy=Privacy.SUSPECT)
    for item, _, verdict in all_verdicts(project, items):
        if verdict.status != Status.LABELLED or "slots" not in verdict.label:
            continue
        texts.append(text := item.content["text"])
        for start, end, slot in as_spans(verdict.label["slots"]):
            phrase = " ".join(text[start:end].split())
            if len(phrase) <= LONGEST_PHRASE and MASK not in phrase:
                tagged[key := key_of(phrase)][slot] += 1
                first.setdefault(key, (phrase, item.pk))
    seen = Counter(_occurrences(texts, tagged))
    phrases = [
        Listed(slots.most_common(1)[0][0], first[key][0], item=first[key][1])
        for key, slots in tagged.items()
        if 2 * slots.total() >= seen[key]
    ]
    if not phrases:
        raise Problem("No training item has a tagged span yet.")
    return phrases


def _occurrences(texts: Iterable[str], keys: dict[str, Counter[str]]) -> Iterator[str]:
    longest = max(map(len, keys), default=0)
    for text in texts:
        tokens = [token[:2] for token in tokenise(text)]
        yield from (match.key for match in known(stretches(text, tokens, longest), keys))
