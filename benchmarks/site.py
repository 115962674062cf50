"""A throwaway installation for the benchmarks of labelling, and annotators who use its API."""

import json
import os
import statistics
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import django
import psutil
import requests

from annotation.core import Json
from benchmarks.predicting import running
from benchmarks.servers import throwaway_servers

ANSWER = {"intent": "weather", "slots": [{"start": 0, "end": 2, "label": "date"}]}


@contextmanager
def installation(postgres: bool) -> Iterator[Path]:
    """This process and the commands that it starts all use it. Django can be set up only once."""
    with ExitStack() as stack:
        home = stack.enter_context(TemporaryDirectory())
        os.environ.update(MARUBATSU_HOME=home, DATABASE_URL="", BROKER_URL="", PREDICTOR_URL="")
        if postgres:
            database, broker = stack.enter_context(throwaway_servers())
            os.environ.update(DATABASE_URL=database.url, BROKER_URL=broker.url)
        os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.settings"
        django.setup()
        from annotation.cli.installation import prepare

        prepare()
        yield Path(home)


def utterances(count: int, first: int = 0) -> Iterator[Json]:
    return ({"id": f"u{n}", "text": f"明日の東京の天気を教えて{n}"} for n in range(first, first + count))


def write(path: Path, records: Iterable[Json]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def tokens(slug: str, count: int, role: str = "annotator") -> list[str]:
    from django.db import transaction

    from annotation.accounts.tokens import issue_token
    from annotation.accounts.users import ensure_user
    from annotation.projects.members import add_member
    from annotation.projects.models import Project

    with transaction.atomic():
        users = [ensure_user(f"{role}{number}") for number in range(count)]
        for user in users:
            add_member(Project.objects.get(slug=slug), user, role)
        return [issue_token(user) for user in users]


@contextmanager
def serving() -> Iterator[str]:
    """`serve` with its workers, from when all of it has started and gone quiet."""
    with running("serve", "--port", "0", until=r"(http://[\d.:]+)/") as (_, address):
        requests.get(f"{address[1]}/healthz", proxies={"http": ""}, timeout=120).raise_for_status()
        before = -1.0
        while (used := cpu_seconds()) - before > 0.3:
            before = used
            time.sleep(2)
        yield address[1]


def cpu_seconds() -> float:
    """Of all that this process started: the web server, the workers, and any database and broker."""
    return sum(sum(each.cpu_times()[:4]) for each in psutil.Process().children(recursive=True))


class Annotator:
    def __init__(self, url: str, slug: str, token: str) -> None:
        self.session, self.api = requests.Session(), f"{url}/api/v1"
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Token {token}"
        self.work = self._post(f"projects/{slug}/work/")
        self.confirmed: list[str] = []

    def label(self) -> float:
        """Save an intent and a span, and get the next item. Gives the seconds."""
        began, request_id = time.monotonic(), str(uuid.uuid4())
        body = {"request_id": request_id, "answer": ANSWER}
        self.work = self._post(f"assignments/{self.work['assignment']}/answer/", body)["next"]
        self.confirmed.append(request_id)
        return time.monotonic() - began

    def _post(self, path: str, body: Json | None = None) -> Json:
        response = self.session.post(f"{self.api}/{path}", json=body, timeout=120)
        response.raise_for_status()
        return response.json()


def check_stored(slug: str, annotators: Sequence[Annotator]) -> None:
    """Every confirmed answer is there once, and every item that has any has exactly its seats."""
    from django.db.models import Count, F, Q

    from annotation.projects.models import Item
    from annotation.work.models import Answer

    stored = Answer.objects.filter(
        assignment__project__slug=slug, assignment__state__in=["submitted", "checked"]
    )
    confirmed = sorted(each for annotator in annotators for each in annotator.confirmed)
    if sorted(map(str, stored.values_list("request_id", flat=True))) != confirmed:
        raise SystemExit("The stored answers are not the confirmed ones.")
    seats = Count("assignments", filter=Q(assignments__state__in=["open", "leased", "submitted"]))
    items = Item.objects.filter(pk__in=stored.values("assignment__item"), gold=None)
    if items.annotate(seats=seats).exclude(seats=F("overlap")).exists():
        raise SystemExit("An item has another number of seats than its overlap.")


def milliseconds(seconds: Sequence[float]) -> Json:
    slow = statistics.quantiles(seconds, n=20)[-1]
    return {"p50_ms": round(1000 * statistics.median(seconds), 1), "p95_ms": round(1000 * slow, 1)}
