"""`python -m benchmarks.filters [--postgres] [--kind K]`: each filter's first page, at 100,000 items."""

import argparse
import sys
import time
from pathlib import Path

from annotation.core import Json
from benchmarks.site import cpu_seconds, installation, write

ITEMS, INTENTS, SLOTS, CANDIDATES, TRIES = 100_000, 60, 55, 5, 5
MOST_MILLISECONDS = 300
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
        candidates.append({"id": f"r{place}", "text": f"駅の近くはいかがですか{place}", **said[number % 3]})
    turn = {"speaker": "user", "text": f"明日の京都のホテルを探して{number}"}
    return envelope(number) | {"context": [turn], "candidates": candidates}


def build(home: Path, kind: str) -> None:
    """As after a check of the labels that doubts half of them, and a model's look at every item."""
    from django.core.management import call_command
    from django.db import connection

    from annotation.db.bulk import insert
    from annotation.projects.models import Item
    from annotation.quality.models import Confidence, Doubt

    call_command("migrate", verbosity=0)
    records = map(utterance if kind == "nlu" else context, range(ITEMS))
    call_command("import", "p", str(write(home / "in.jsonl", records)))
    chances = {pk: pk * 7919 % 1000 / 1000 for pk in Item.objects.values_list("pk", flat=True)}
    insert(Confidence, [{"item_id": pk, "value": chance} for pk, chance in chances.items()])
    side = {"intent": "intent0"} if kind == "nlu" else {"id": "r0", "correct": True}
    doubt = {"part": "intent", "version": 1, "labelled": side, "predicted": side}
    insert(Doubt, [doubt | {"item_id": pk, "confidence": chances[pk]} for pk in list(chances)[::3]])
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as autovacuum does within a minute


def measure(queries: list[str]) -> float:
    """Gives the slowest, in milliseconds."""
    from django.test import Client

    from annotation.accounts.users import ensure_user
    from annotation.projects.members import add_member
    from annotation.projects.models import Project, Role

    client, user = Client(SERVER_NAME="localhost"), ensure_user("researcher")
    add_member(Project.objects.get(), user, Role.RESEARCHER)
    client.force_login(user)
    slowest = 0.0
    for query in queries:
        assert client.get(f"/p/p/items/?{query}").status_code == 200
        began, used = time.perf_counter(), time.process_time() + cpu_seconds()
        for _ in range(TRIES):
            client.get(f"/p/p/items/?{query}")
        wall, cpu = time.perf_counter() - began, time.process_time() + cpu_seconds() - used
        print(
            f"{query or '(none)'}: {1000 * wall / TRIES:.0f} ms, CPU {1000 * cpu / TRIES:.0f} ms", flush=True
        )
        slowest = max(slowest, 1000 * wall / TRIES)
    return slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--kind", choices=list(QUERIES), default="nlu")
    options = parser.parse_args()
    with installation(options.postgres) as home:
        build(home, options.kind)
        slowest = measure(QUERIES[options.kind])
    sys.exit(slowest > MOST_MILLISECONDS)


if __name__ == "__main__":
    main()
