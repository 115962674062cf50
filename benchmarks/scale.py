"""`python -m benchmarks.scale`: claims at 100,000 items and a million votes, and at a tenth.

Each item has ten people's answers and two free seats. One account gave an answer to nine in ten of them.
"""

import argparse
import time
import uuid
from datetime import timedelta
from pathlib import Path
from statistics import median
from typing import Any

from annotation.core import Json
from benchmarks import site
from benchmarks.predicting import run

ANSWERS, CLAIMS = 10, 200


def build(home: Path, slug: str, items: int) -> Any:
    from django.utils import timezone

    from annotation.accounts.models import User
    from annotation.projects.models import Project

    def answers(number: int) -> list[Json]:
        names = [f"p{(number + step) % 200}" for step in range(ANSWERS)]
        names[0] = "ahead" if number < 0.9 * items else names[0]
        return [{"annotator": name, **site.ANSWER} for name in names]

    records = (record | {"annotations": answers(n)} for n, record in enumerate(site.utterances(items)))
    run("import", slug, site.write(home / "records.jsonl", records), "--overlap", ANSWERS + 2)
    project = Project.objects.get(slug=slug)
    run("user", "add", "new", "--project", slug, "--role", "annotator")
    run("user", "add", "ahead")
    project.members.filter(name="ahead").update(user=User.objects.get(username="ahead"), source="person")
    project.assignments.filter(member__name="ahead").update(answered_at=timezone.now() - timedelta(days=1))
    return project


def claim_times(project: Any, name: str) -> list[float]:
    from django.utils import timezone

    from annotation.work import labelling

    member, times = project.members.select_related("project").get(name=name), []
    for _ in range(min(CLAIMS, project.items.count() // 10)):  # the tenth that is left for "ahead"
        began = time.perf_counter()
        lease = labelling.claim(member)
        times.append(1000 * (time.perf_counter() - began))
        assert lease
        labelling.answer(member, lease, uuid.uuid4(), site.ANSWER, timezone.now())
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="on throwaway PostgreSQL and Redis")
    parser.add_argument("--items", type=int, default=100_000)
    options = parser.parse_args()
    with site.installation(options.postgres) as home:
        for items in (options.items // 10, options.items):
            project = build(home, f"p{items}", items)
            for name in ("ahead", "new"):
                first, *later = claim_times(project, name)
                print(f"{items:,} items, {name}: first claim {first:.1f} ms, then {median(later):.2f} ms")


if __name__ == "__main__":
    main()
