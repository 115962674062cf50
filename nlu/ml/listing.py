"""A dictionary as evidence: hints on listed phrases' words, and training rows that teach their worth."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from random import Random

from annotation.core import Json
from annotation.core.text import as_word
from annotation.ml.snapshot import SnapshotFiles
from nlu.domain.dictionary import PARTICLE, PARTICLE_BEFORE, Dictionary, Frozen, Match, key_of
from nlu.domain.rows import Input, Row
from nlu.domain.spans import Span, as_slots, as_spans
from nlu.ml.gazetteer import Gazetteer, find_hints, learn_gazetteer, places_in

LISTED_SHARE, SWAPPED_LISTED_SHARE = 0.5, 0.8
"""How many true spans are shown as listed in training, whatever the dictionary holds.

With none, the hints would never be learnt. With all, no unlisted name would be found.
"""
LEANS, AT_ITEMS = (1, 3, 5, 6), 500
"""The log-odds that a listed phrase of 1, 2, 3 or more characters gains. They fall as the labels grow."""
KINDRED_SHARE = 0.3
FEWEST_SWAPS, MOST_SWAPS = 100, 1000


def with_evidence(row: Row, gazetteer: Gazetteer, dictionary: Dictionary) -> Row:
    """A row to be predicted, with its hints."""
    matches = dictionary.find(row["text"], row["tokens"])
    row = _cut_at(row, matches)
    listed = [Span(each.start, each.end, slot) for each in matches for slot in dictionary.slots_of(each)]
    return _hinted(row | {"hints": find_hints(gazetteer, row), "listed": as_slots(listed)}, listed)


def leanings(row: Row, tags: Sequence[str], config: Json) -> Iterator[tuple[int, int, float]]:
    """What to add to a word's score for a tag. A few labels cannot teach how far a list may be trusted."""
    for span in as_spans(row.get("listed", ())):
        words = _words_of(row, span)
        lean = LEANS[min(len(LEANS), span.end - span.start) - 1] * (AT_ITEMS / config["items"]) ** 0.2
        for at in words if f"B-{span.label}" in tags else ():
            yield at, tags.index(f"{'I' if at > words[0] else 'B'}-{span.label}"), lean / len(words) ** 0.5


def learn_dictionary(snapshot: SnapshotFiles) -> Frozen | None:
    """The snapshot's, with the slots that take the same names, as a departure does those of a destination."""
    frozen: Frozen | None = snapshot.labels.get("dictionary")
    if not frozen:
        return None
    tagged: dict[str, set[str]] = {}
    for row in snapshot.train:
        for start, end, slot in as_spans(row.get("slots") or ()):
            tagged.setdefault(slot, set()).add(key_of(row["text"][start:end]))
    kindred = {
        slot: [
            other
            for other, keys in tagged.items()
            if other not in frozen["listed"]
            and sum(key in phrases or key in tagged.get(slot, ()) for key in keys)
            >= max(2, KINDRED_SHARE * len(keys))
        ]
        for slot, phrases in frozen["listed"].items()
    }
    return frozen | {"kindred": kindred}


def training_rows(snapshot: SnapshotFiles, seed: int) -> tuple[list[Row], Gazetteer]:
    """The rows with their hints, then copies of some with a listed phrase in the place of a span."""
    dictionary = Dictionary(learn_dictionary(snapshot))
    rows = [_cut_at(row, dictionary.find(row["text"], row["tokens"])) for row in snapshot.train]
    gazetteer, random = learn_gazetteer(rows), Random(seed)
    rows = [row | {"hints": find_hints(gazetteer, row, learned=True)} for row in rows]
    if not dictionary.frozen["listed"]:
        return rows, gazetteer
    swapped = _swaps(rows, dictionary, random)
    return [_as_taught(row, dictionary, random) for row in [*rows, *swapped]], gazetteer


def _as_taught(row: Row, dictionary: Dictionary, random: Random) -> Row:
    """True spans are listed by chance. A listed phrase that is no span keeps its hint, as a warning."""
    spans = [span for span in as_spans(row.get("slots") or ()) if span.label in dictionary.listed_under]
    share = SWAPPED_LISTED_SHARE if row.get("is_swapped") else LISTED_SHARE
    shown = [span for span in spans if random.random() < share]
    hidden = {span[:2] for span in spans} - {span[:2] for span in shown}
    found = [
        Span(match.start, match.end, slot)
        for match in dictionary.find(row["text"], row["tokens"])
        if match[:2] not in hidden and not any(_lies_in(match, span) for span in shown)
        for slot in dictionary.slots_of(match)
    ]
    for span in shown:
        found += [
            span._replace(label=slot) for slot in dictionary.with_kindred(dictionary.listed_under[span.label])
        ]
    return _hinted(row, sorted(set(found)))


def _lies_in(match: Match, span: Span) -> bool:
    return span.start <= match.start and match.end <= span.end and match[:2] != span[:2]


def _hinted(row: Row, listed: Iterable[Span]) -> Row:
    hints = [list(each) for each in row["hints"]]
    for span in listed:
        words = _words_of(row, span)
        size = min(4, len(key_of(row["text"][span.start : span.end])))  # short ones are often there by chance
        for at, place in zip(words, places_in(len(words)), strict=False):
            names = (place, f"{place} {size}", span.label, f"{place} {span.label}", f"{size} {span.label}")
            hints[at] += [f"listed {name}" for name in names if f"listed {name}" not in hints[at]]
    return row | {"hints": hints}


def _words_of(row: Row, span: Span) -> list[int]:
    return [at for at, (start, end) in enumerate(row["tokens"]) if start < span.end and span.start < end]


def _swaps(rows: Sequence[Row], dictionary: Dictionary, random: Random) -> Iterator[Row]:
    samples = {slot: dictionary.frozen["samples"][own] for slot, own in dictionary.listed_under.items()}
    places: dict[str, list[tuple[Row, Span]]] = {}
    for row in rows:
        for span in as_spans(row.get("slots") or ()):
            starts, ends = zip(*row["tokens"], strict=True)
            if span.label in samples and span.start in starts and span.end in ends:
                places.setdefault(span.label, []).append((row, span))
    count = min(MOST_SWAPS, max(FEWEST_SWAPS, sum(map(len, places.values())) // 2))
    for slot in (
        random.choices(list(places), [len(each) ** 0.5 for each in places.values()], k=count)
        if places
        else ()
    ):
        yield _swapped(*random.choice(places[slot]), random.choice(samples[slot]))


def _swapped(row: Row, span: Span, phrase: Input) -> Row:
    words, shift = _words_of(row, span), len(phrase["text"]) - (span.end - span.start)
    before, after = slice(words[0]), slice(words[-1] + 1, None)
    spans = [
        Span(start + shift * (start > span.start), end + shift * (end >= span.end), label)
        for start, end, label in as_spans(row["slots"])
    ]
    return row | {
        "text": row["text"][: span.start] + phrase["text"] + row["text"][span.end :],
        "tokens": [
            *row["tokens"][before],
            *([start + span.start, end + span.start] for start, end in phrase["tokens"]),
            *([start + shift, end + shift] for start, end in row["tokens"][after]),
        ],
        "words": [*row["words"][before], *phrase["words"], *row["words"][after]],
        "grammar": [*row["grammar"][before], *phrase["grammar"], *row["grammar"][after]],
        "hints": [*row["hints"][before], *([] for _ in phrase["words"]), *row["hints"][after]],
        "slots": as_slots(spans),
        "is_swapped": True,
    }


def _cut_at(row: Row, matches: Sequence[Match]) -> Row:
    """Where a listed phrase ends inside a word, cut there, and make a word of the particle beside it."""
    text, within = row["text"], {at for start, end in row["tokens"] for at in range(start + 1, end)}
    particles = [
        *(PARTICLE.match(text, each.end) for each in matches if each.end in within),
        *(
            PARTICLE_BEFORE.search(text, each.start - 2, each.start)
            for each in matches
            if each.start in within
        ),
    ]
    if not (made := {each.span() for each in particles if each}):
        return row
    known = {(start, end): each for (start, end), each in zip(row["tokens"], row["grammar"], strict=True)}
    edges = {edge for token in known for edge in token} - {
        at for start, end in made for at in range(start, end)
    }
    edges |= {edge for each in (*made, *((match.start, match.end) for match in matches)) for edge in each}
    tokens = [(start, end) for start, end in pairwise(sorted(edges)) if not text[start:end].isspace()]
    words = [as_word(text[start:end]) for start, end in tokens]
    grammar = [
        known.get(token) or ["助詞-格助詞" if token in made else "名詞", word, word]
        for token, word in zip(tokens, words, strict=True)
    ]
    return row | {"tokens": [list(token) for token in tokens], "words": words, "grammar": grammar}
