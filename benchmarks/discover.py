"""`python -m benchmarks.discover purity|grouping|similar FILE`: Discover and Find similar."""

import argparse
import io
import json
import random
import statistics
import time
from collections import Counter
from pathlib import Path

from django.core.management import call_command

from annotation.files.jsonl import read_jsonl
from benchmarks.site import installation, write

GROUPS, LINES, ITEMS, SENTENCES = 60, 20_000, 100_000, 100


def load(home: Path, slug: str, texts: list[str]) -> None:
    records = ({"id": str(number), "text": text} for number, text in enumerate(texts))
    call_command("import", slug, str(write(home / "in.jsonl", records)), stdout=io.StringIO())


def clusters(*options: str) -> list[int]:
    call_command("clusters", "p", *options, stdout=(output := io.StringIO()))
    return [json.loads(line)["cluster"] for line in output.getvalue().splitlines()]


def many(texts: list[str], count: int) -> list[str]:
    """All different: the texts, and then the first half of one with the second half of another."""
    made, draw = dict.fromkeys(texts), random.Random(0)
    while len(made) < count:
        one, other = draw.sample(texts, 2)
        made[one[: len(one) // 2] + other[len(other) // 2 :]] = None
    return list(made)[:count]


def purity(home: Path, texts: list[str], intents: list[str]) -> None:
    load(home, "p", texts)
    for options in (["--no-encoder"], []):
        commonest: dict[int, int] = {}
        for (cluster, _), count in Counter(
            zip(clusters("--count", str(GROUPS), *options), intents, strict=True)
        ).most_common():
            commonest.setdefault(cluster, count)
        print(
            f"{options}: purity {sum(commonest.values()) / len(texts):.3f} in {len(commonest)} groups",
            flush=True,
        )


def grouping(home: Path, texts: list[str], intents: list[str]) -> None:
    """The job behind the page, which also finds the telling words. It includes filling an empty cache."""
    from annotation.jobs.attempts import Progress
    from annotation.projects.models import Item, Project
    from nlu.discovery.grouping import GROUP_TASK

    load(home, "p", many(texts, LINES))
    Item.objects.update(split="train")
    job = GROUP_TASK.start(Project.objects.get(), {"count": None, "use_encoder": False}, foreground=True)
    began, used = time.perf_counter(), time.process_time()
    GROUP_TASK.perform(job, Progress())
    print(f"{job.result}: {time.perf_counter() - began:.0f} s, CPU {time.process_time() - used:.0f} s")


def similar(home: Path, texts: list[str], intents: list[str]) -> None:
    """Sentences that are not in the project are sought among the others, and then among 100,000 lines."""
    from django.test import Client

    from annotation.accounts.users import ensure_user
    from annotation.projects.members import add_member
    from annotation.projects.models import Project, Role
    from annotation.quality.filtering import ItemFilter
    from annotation.quality.sorting import listed

    rows = random.Random(0).sample(list(zip(texts, intents, strict=True)), len(texts))
    sought, rest = rows[:SENTENCES], rows[SENTENCES:]
    load(home, "small", [text for text, _ in rest])
    project, right = Project.objects.get(), 0
    for text, intent in sought:
        nearest = [project.items.get(pk=pk).key for pk in listed(project, ItemFilter(similar=text))[:10]]
        right += sum(rest[int(key)][1] == intent for key in nearest)
    print(f"Of the first ten, {right / 10 / SENTENCES:.2f} have the sentence's intent.", flush=True)

    load(home, "p", many(texts, ITEMS))
    client, user = Client(SERVER_NAME="localhost"), ensure_user("researcher")
    add_member(Project.objects.get(slug="p"), user, Role.RESEARCHER)
    client.force_login(user)
    client.get("/p/p/items/")
    walls, cpus = [], []
    for text in [*(text for text, _ in sought[:19]), "".join(texts[:40])]:
        began, used = time.perf_counter(), time.process_time()
        assert 'data-item="' in client.get("/p/p/items/", {"similar": text}).text
        walls.append(time.perf_counter() - began)
        cpus.append(time.process_time() - used)
    for name, seconds in (("Wall", walls), ("CPU", cpus)):
        print(f"{name}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")


def main() -> None:
    measures = {each.__name__: each for each in (purity, grouping, similar)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=list(measures))
    parser.add_argument("file", type=Path)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    rows = read_jsonl(options.file)
    with installation(options.postgres) as home:
        measures[options.measure](home, [row["text"] for row in rows], [row["intent"] for row in rows])


if __name__ == "__main__":
    main()
