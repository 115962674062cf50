"""`python -m benchmarks.changes`: each large change's time, and the longest wait of an answer during it.

A served installation with its workers. Half of the items have two imported answers, and a tenth a telephone
number. Each annotator answers a few times a second. A change's time runs from its request to its end.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import Any

import requests

from annotation.core import Json
from benchmarks import site
from benchmarks.predicting import run

PAUSE_SECONDS = 0.2
OWN_ITEMS = 4_000


def records(count: int) -> Iterator[Json]:
    for number, record in enumerate(site.utterances(count)):
        if number % 10 == 9:
            record["text"] += f"、連絡は090-{1000 + number // 10_000}-{number % 10_000:04}へ"
        if number % 2:
            other = site.ANSWER | {"intent": "forecast"}
            record["annotations"] = [{"annotator": "a", **site.ANSWER}, {"annotator": "b", **other}]
        yield record


@contextmanager
def as_gold(project: Any) -> Iterator[None]:
    """A fifth of one imported annotator's answers pass for answers to the test, which no one takes now."""
    from annotation.work.models import Gold

    answered = project.assignments.filter(member__name="b")
    items = list(answered.order_by("item").values_list("item", flat=True))
    marked = answered.filter(item__lte=items[len(items) // 5])
    known = {"project": project, "value": site.ANSWER, "use": "test"}
    Gold.objects.bulk_create(Gold(item_id=pk, **known) for pk in marked.values_list("item", flat=True))
    marked.update(state="checked", gold_use="test")
    yield
    marked.update(state="submitted", gold_use="")
    project.gold.all().delete()


def operations(url: str, token: str) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each is made ready, untimed, when it is asked for."""
    from annotation.privacy import choosing
    from annotation.projects.models import Project

    project, session = Project.objects.get(slug="p"), requests.Session()
    session.trust_env, session.headers["Authorization"] = False, f"Token {token}"

    def call(method: str, path: str, body: Json | None = None) -> Callable[[], Any]:
        address = f"{url}/api/v1/projects/p/{path}/"
        return lambda: session.request(method, address, json=body, timeout=600).raise_for_status()

    intents = dict(project.intents.values_list("name", "pk"))
    rejection = f"members/{project.members.get(name='a').pk}/rejection"
    origin = project.imports.latest("pk").pk

    def bulk(action: str, **values: object) -> Iterator[tuple[str, Callable[[], object]]]:
        earlier = project.changes.count()
        yield (
            f"bulk {action}",
            call("POST", "bulk", {"action": action, "filter": f"import_id={origin}", **values}),
        )
        if project.changes.count() > earlier:  # unless it was left out
            yield f"undo {action}", call("POST", f"changes/{project.changes.latest('pk').pk}/undo")

    yield from bulk("set_intent", intent="forecast")
    yield from bulk("move", split="dev")
    yield from bulk("more_votes", votes=1)
    yield from bulk("review")
    yield from bulk("withdraw")
    yield "overlap from 3 to 4", call("PATCH", "settings", {"overlap": 4})
    yield "reject", call("PUT", rejection)
    yield "count again", call("DELETE", rejection)
    yield "rename", call("PATCH", f"labels/intents/{intents['weather']}", {"name": "sky"})
    yield "merge", call("POST", f"labels/intents/{intents['forecast']}/merge", {"into": intents["weather"]})
    if merged := project.changes.filter(operation="merge-labels").first():
        yield "undo merge", call("POST", f"changes/{merged.pk}/undo")
    yield "delete a label", call("DELETE", f"labels/intents/{project.intents.create(name='spare').pk}")
    yield "split again", call("PATCH", "settings", {"dev_share": 20, "deal_again": True})
    with as_gold(project):
        yield "gold rules", call("PATCH", "gold/rules", {"rules": {"strict": True}})
    # The page's buttons for a whole list call these two.
    yield "mask all", lambda: choosing.mask(project, project.items.filter(privacy="suspect"))
    yield "withdraw a tenth", lambda: choosing.withdraw_alone(project, project.items.filter(privacy="masked"))
    yield "undo an import", lambda: run("imports", "p", "--undo", origin)


def label(annotator: site.Annotator, waits: list[tuple[float, float]], ended: Event) -> None:
    while not ended.wait(PAUSE_SECONDS):
        waits.append((time.monotonic(), annotator.label()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="on throwaway PostgreSQL and Redis")
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--annotators", type=int, default=4)
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="the changes so named")
    options = parser.parse_args()
    with site.installation(options.postgres) as home:
        from annotation.changes.models import Change

        # The annotators stay among these, since an import that they have answered cannot be undone.
        started = {"annotations": [{"annotator": "c", **site.ANSWER}]}
        own = (record | started for record in site.utterances(OWN_ITEMS, first=options.items))
        run("import", "p", site.write(home / "own.jsonl", own), "--overlap", options.annotators + 1)
        run("import", "p", site.write(home / "records.jsonl", records(options.items)))
        [researcher], tokens = site.tokens("p", 1, "researcher"), site.tokens("p", options.annotators)
        with site.serving() as url, ThreadPoolExecutor(len(tokens)) as pool:
            waits, ended, spans = list[tuple[float, float]](), Event(), {}
            annotators = [site.Annotator(url, "p", token) for token in tokens]
            working = [pool.submit(label, annotator, waits, ended) for annotator in annotators]
            try:
                for name, begin in operations(url, researcher):
                    if any(word in name for word in options.only):
                        time.sleep(1)  # until the answers that its preparation held up are in
                        began = time.monotonic()
                        begin()
                        while Change.objects.under_way().exists():
                            time.sleep(0.1)
                        spans[name] = began, time.monotonic()
            finally:
                ended.set()
            for each in working:
                each.result()
        print(f"{options.items:,} items. Seconds, answers meanwhile, and the longest wait of one:")
        for name, (began, end) in spans.items():
            during = [wait for sent, wait in waits if began - wait <= sent <= end]
            longest = 1000 * max(during, default=0)
            print(f"{name:20} {end - began:6.1f} s {len(during):6} answers {longest:6.0f} ms")


if __name__ == "__main__":
    main()
