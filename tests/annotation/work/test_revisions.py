import importlib
import uuid
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.apps import apps
from django.urls import reverse
from django.utils import timezone

from annotation.work.models import Answer
from nlu import relabelling
from tests.samples import utterance

KNOWN = [utterance(name, name, intent=name, slots=[]) for name in ("Weather", "Route", "Other")]


@pytest.fixture
def seat(load, annotator):
    project = load([*KNOWN, utterance()], "--overlap", 1)
    person = annotator(project, "a", "reviewer")
    person.project, person.address = project, f"assignments/{person.work()['assignment']}/"
    return person


def send(person, intent, address=None, **more):
    body = {"request_id": str(uuid.uuid4()), "answer": {"intent": intent}} | more
    return person.post(f"{address or person.address}answer/", body)


def test_an_answer_that_did_not_know_of_another_is_refused_with_it(seat, export):
    first = str(uuid.uuid4())
    assert send(seat, "Weather", revision=0, request_id=first).status_code == 200
    stale = send(seat, "Route", revision=0)
    assert (stale.status_code, stale.json()["answer"], stale.json()["revision"]) == (
        409,
        {"intent": "Weather"},
        1,
    )
    assert export()[-1]["intent"] == "Weather"
    assert send(seat, "Route", revision=1).status_code == 200
    assert send(seat, "Weather", revision=0, request_id=first).status_code == 200
    assert export()[-1]["intent"] == "Route"
    assert send(seat, "Other").status_code == 200
    assert (export()[-1]["intent"], seat.client.get(f"/api/v1/{seat.address}").json()["revision"]) == (
        "Other",
        3,
    )


def test_renaming_a_label_makes_no_answer_stale(seat):
    send(seat, "Weather", revision=0)
    relabelling.update(seat.project.intents.get(name="Weather"), "Sky")
    assert send(seat, "Route", revision=1).status_code == 200


def test_the_later_answer_counts_though_the_clock_was_set_back(seat, export):
    send(seat, "Weather")
    with patch("django.utils.timezone.now", return_value=timezone.now() - timedelta(hours=1)):
        send(seat, "Route")
    assert export()[-1]["intent"] == "Route"


def test_an_upgrade_keeps_the_revision_that_counted_by_its_time(seat, export):
    send(seat, "Weather")
    send(seat, "Route")
    Answer.objects.filter(value__intent="Route").update(received_at=timezone.now() - timedelta(hours=1))
    importlib.import_module("annotation.work.migrations.0004_answers_in_sequence").keep_what_counts(
        apps, None
    )
    assert [answer.value["intent"] for answer in Answer.objects.all()] == ["Route", "Weather"]
    assert export()[-1]["intent"] == "Weather"


def test_a_reviewer_does_not_replace_a_decision_that_they_have_not_seen(seat, export, browser_of):
    item = seat.project.items.get(key="Other")
    address = f"projects/p/final/{item.pk}/"
    seen = seat.client.get(f"/api/v1/{address}").json()["revision"]
    assert send(seat, "Weather", address, revision=seen).status_code == 200
    stale = send(seat, "Route", address, revision=seen)
    assert (stale.status_code, stale.json()["answer"]["intent"]) == (409, "Weather")
    page = browser_of(seat.project).post(
        reverse("decide", args=["p", item.pk]), {"withdraw": "", "revision": seen}, follow=True
    )
    assert "The item has changed meanwhile" in page.text and export()[2]["intent"] == "Weather"
    assert send(seat, "Route", address, revision=stale.json()["revision"]).status_code == 200
    assert export()[2]["intent"] == "Route"
