"""The overview's next step and forecast."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.corrections.undoing import undo
from annotation.inference.models import Promotion
from annotation.jobs.models import State
from annotation.quality import gold_items, reviewing
from annotation.quality.pace import pace_of
from annotation.work.models import SeatState
from tests.samples import labelled_utterances, utterance, with_splits
from tests.stored_runs import right, stored_run

WAITING = [utterance(f"w{number}", f"{number}番線はどこ") for number in range(30)]


@pytest.fixture
def steps(browser_of):
    def names(project):
        """The page's one button is the API's first step, and leads to a page."""
        client = browser_of(project)
        found = client.get(f"/api/v1/projects/{project.slug}/overview/").json()["next_steps"]
        shown = client.get(f"/p/{project.slug}/").text
        assert shown.count("button primary") == 1
        assert f'class="button primary" href="{found[0]["url"]}"' in shown
        assert client.get(found[0]["url"]).status_code == 200
        return [step["name"] for step in found]

    return names


def test_the_steps_of_labelling(load, steps, annotator):
    project = load(WAITING, "--overlap", 3)
    assert steps(project) == ["discover", "labels"]
    load(list(labelled_utterances(12)))
    assert steps(project) == ["invite", "label"]
    people = [annotator(project, name) for name in "ab"]
    assert steps(project) == ["gold", "label"]
    gold_items.make_gold(project.items.get(key="u0"))
    reviewing.flag(project.items.get(key="u1"), people[0].member, "odd")
    assert steps(project) == ["review", "label"]
    project.items.update(withdrawn=True)
    assert steps(project) == ["import"]


def test_one_person_is_enough_where_imported_answers_leave_one_seat(load, steps):
    answers = [{"annotator": name, "intent": "A", "slots": []} for name in "ab"]
    assert steps(load([utterance(annotations=answers)], "--overlap", 3)) == ["label"]


def test_the_steps_of_training(load, steps):
    records = with_splits(labelled_utterances(80))
    project = load(records[:40])
    assert steps(project) == ["export"]
    load(records[:55])
    assert steps(project) == ["retrain", "export"]
    first = stored_run(project, right)
    assert steps(project) == ["promote", "export"]
    Promotion.objects.create(project=project, run=first)
    assert steps(project) == ["export"]
    load(records)
    assert steps(project) == ["retrain", "export"]
    second = stored_run(project, right)
    project.jobs.filter(run=second).update(state=State.QUEUED)
    assert steps(project) == ["watch", "export"]
    project.jobs.filter(run=second).update(state=State.DONE)
    assert steps(project) == ["promote", "export"]
    for run in (second, first):  # promoted, and rolled back
        Promotion.objects.create(project=project, run=run)
    assert steps(project) == ["export"]


def test_corrected_labels_call_for_a_retrain(load, steps, browser_of):
    records = with_splits(labelled_utterances(40))
    project = load(records)

    def correct(some):
        load([{"id": each["id"], "intent": "Other"} for each in some], "--update")
        return project.changes.latest("pk")

    stored_run(project, right)
    correct(records[:19])  # ten of these are in test
    assert steps(project)[0] == "promote"
    undo(correct(records[19:30]))
    assert steps(project)[0] == "promote"
    change = correct(records[19:30])
    assert "corrected since #" in (shown := browser_of(project).get("/p/p/").text) and ": 20. A new" in shown
    stored_run(project, right)
    assert steps(project)[0] == "promote"
    undo(change)
    assert steps(project)[0] == "retrain"


@pytest.mark.parametrize(
    ("answers", "hours_ago", "left", "basis", "hours_left"),
    [
        (20, 0.5, 0, "done", None),
        (20, 24 * 8, 10, "idle", None),
        (19, 0.5, 10, "too_few", None),
        (20, 0.01, 10, "too_few", None),
        (20, 0.5, 60, "hour", 1.5),
        (20, 0.5, 400, "day", 10),
        (20, 48, 30, "week", 72),
        (20, 48, 10**9, "too_slow", None),
    ],
)
def test_the_forecast(answers, hours_ago, left, basis, hours_left, load, annotator):
    project = load(WAITING, "--overlap", 1)
    now, seats = timezone.now(), list(project.assignments.values_list("pk", flat=True))
    project.assignments.filter(pk__in=seats[:answers]).update(
        member=annotator(project, "a").member,
        state=SeatState.SUBMITTED,
        answered_at=now - timedelta(hours=hours_ago),
    )
    pace = pace_of(project, left)
    assert pace.basis == basis
    found = pace.done_at and (pace.done_at - now) / timedelta(hours=1)
    assert found == (hours_left and pytest.approx(hours_left, rel=0.05))


def test_the_page_and_the_api_give_the_pace_of_answers_given_here(load, annotator, browser_of):
    imported = utterance("i", annotations=[{"annotator": "x", "intent": "A", "slots": []}])
    project = load([imported, *WAITING], "--overlap", 1)
    person, client = annotator(project, "a"), browser_of(project)
    assert "no telling when" in client.get("/p/p/").text
    for _ in range(20):
        person.answer(person.work(), {"intent": "A", "slots": []})
    person.member.assignments.counted().update(answered_at=timezone.now() - timedelta(minutes=40))
    pace = client.get("/api/v1/projects/p/overview/").json()["pace"]
    assert (pace["last_hour"], pace["seats_left"], round(pace["per_hour"])) == (20, 10, 30)
    assert ">20 minutes<" in client.get("/p/p/").text
