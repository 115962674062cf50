"""`python -m benchmarks.pages`: the time of each filter, page, endpoint and command in a large project."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from annotation.core import Json
from benchmarks.predicting import MARUBATSU
from benchmarks.site import installation, write

INTENTS, SLOTS, CANDIDATES, TRIES = 60, 55, 5, 3
MOST_SECONDS = 0.3
"""For a filter's first page."""
SHARED = [
    *[
        "",
        "q=ほてる+9999",
        "q=ホテル",
        "split=test",
        "member=1",
        "source=imported",
        "source=person",
        "import_id=1",
    ],
    *(f"status={state}" for state in ("labelled", "waiting", "disputed", "flagged", "gold", "withdrawn")),
    *["meta_key=channel", "meta_key=channel&meta_value=c3", "doubted=any"],
    *(f"sort={sort}" for sort in ("disagreement", "confidence", "changed", "frequency")),
    "q=ホテル&split=train&status=labelled&meta_key=channel&sort=disagreement",
]
QUERIES = {
    "nlu": [
        *SHARED,
        "intent=intent7",
        "slot=slot7",
        "slot_words=きょう",
        "slot_words=京都",
        "slot=slot7&slot_words=京都",
    ],
    "ranking": [*SHARED, "grade=O", "grade=X&sort=disagreement", "score_min=5", "score_min=0&score_max=0"],
}
COMMANDS = {
    "nlu": ["changes p", "stats p", "export p", "next p --count 500", "clusters p --no-encoder"],
    "ranking": ["changes p", "stats p", "export p", "export p --format preferences", "systems p"],
}


def envelope(number: int) -> Json:
    return {"id": f"u{number}", "meta": {"channel": f"c{number % 10}", "turn": number % 7}}


def utterance(number: int) -> Json:
    """A third each: with a final label, with three votes, and with nothing."""
    slots = [{"start": at, "end": at + 2, "label": f"slot{(number // 3 + at) % SLOTS}"} for at in (0, 3)]
    label = {"intent": f"intent{number // 3 % INTENTS}", "slots": slots}
    said: list[Json] = [label, {"annotations": [label | {"annotator": name} for name in "abc"]}, {}]
    return envelope(number) | {"text": f"明日の京都のホテルを探して{number}", **said[number % 3]}


def context(number: int) -> Json:
    """In the same thirds."""
    candidates = []
    for place in range(CANDIDATES):
        votes = [
            {"annotator": name, "label": "OTX"[(number // 3 + place * at) % 3]}
            for at, name in enumerate("abc")
        ]
        said: list[Json] = [{"correct": place == 0}, {"votes": votes}, {}]
        reply = {"id": f"r{place}", "text": f"駅の近くはいかがですか{place}", "system": f"s{place}"}
        candidates.append(reply | said[number % 3])
    turn = {"speaker": "user", "text": f"明日の京都のホテルを探して{number}"}
    return envelope(number) | {"context": [turn], "candidates": candidates}


def build(home: Path, kind: str, items: int) -> None:
    """As after a check of the labels that doubts half of them, and a model's look at every item."""
    from django.core.management import call_command
    from django.db import connection

    from annotation.db.bulk import insert
    from annotation.projects.models import Item
    from annotation.quality.models import Confidence, Doubt

    records = map(utterance if kind == "nlu" else context, range(items))
    call_command("import", "p", str(write(home / "in.jsonl", records)))
    chances = {pk: pk * 7919 % 1000 / 1000 for pk in Item.objects.values_list("pk", flat=True)}
    insert(Confidence, [{"item_id": pk, "value": chance} for pk, chance in chances.items()])
    side = {"intent": "intent0"} if kind == "nlu" else {"id": "r0", "correct": True}
    doubt = {"part": "intent", "version": 1, "labelled": side, "predicted": side}
    insert(Doubt, [doubt | {"item_id": pk, "confidence": chances[pk]} for pk in list(chances)[::3]])
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as autovacuum does within a minute


def routes(resolver: Any, namespace: str = "", arguments: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    for entry in resolver.url_patterns:
        names = (*arguments, *entry.pattern.converters)
        if hasattr(entry, "url_patterns"):
            yield from routes(entry, f"{entry.namespace}:" if entry.namespace else namespace, names)
        else:
            yield namespace + entry.name, names


def addresses() -> list[str]:
    """Every page and endpoint of the project, with row 1 wherever it takes a row."""
    from django.urls import get_resolver, reverse

    known = {"slug": "p", "pk": 1, "sort": "slots"}
    return [
        reverse(name, kwargs={each: known[each] for each in arguments})
        for name, arguments in routes(get_resolver())
        if "slug" in arguments and known.keys() >= set(arguments)
    ]


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def time_requests(wanted: list[str]) -> dict[str, float]:
    """The median time of each address that has a whole reply to a researcher's GET."""
    from django.test import Client

    from annotation.accounts.users import ensure_user
    from annotation.projects.members import add_member
    from annotation.projects.models import Project, Role

    client, user = Client(SERVER_NAME="localhost"), ensure_user("researcher")
    add_member(Project.objects.get(), user, Role.RESEARCHER)
    client.force_login(user)
    served = [each for each in wanted if (got := client.get(each)).status_code == 200 and not got.streaming]
    return {each: median(seconds(partial(client.get, each)) for _ in range(TRIES)) for each in served}


def time_filters(kind: str) -> dict[str, float]:
    return time_requests([f"/p/p/items/?{query}" for query in QUERIES[kind]])


def time_commands(kind: str) -> dict[str, float]:
    run = partial(subprocess.run, check=True, capture_output=True)
    return {line: seconds(partial(run, [*MARUBATSU, *line.split()])) for line in COMMANDS[kind]}


def show(heading: str, times: dict[str, float]) -> None:
    print(f"{len(times)} {heading}, median {1000 * median(times.values()):.0f} ms")
    for name, taken in sorted(times.items(), key=lambda pair: -pair[1]):
        print(f"{1000 * taken:8.0f} ms  {name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--kind", choices=list(QUERIES), default="nlu")
    parser.add_argument("--items", type=int, default=100_000)
    options = parser.parse_args()
    with installation(options.postgres) as home:
        build(home, options.kind, options.items)
        show("filters", filters := time_filters(options.kind))
        show("pages and endpoints", time_requests(addresses()))
        show("commands", time_commands(options.kind))
    sys.exit(max(filters.values()) > MOST_SECONDS)


if __name__ == "__main__":
    main()
