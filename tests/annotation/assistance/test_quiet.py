from datetime import timedelta

import pytest

from annotation.assistance import quiet, watching
from annotation.assistance.choosing import choose_next
from annotation.assistance.models import Options
from annotation.assistance.quiet import QUIET_TASK
from annotation.core.problems import Problem
from annotation.jobs.attempts import Progress
from annotation.jobs.models import Job, State
from annotation.quality.models import Confidence
from annotation.quality.sources import contributions_to
from annotation.training.models import Snapshot
from annotation.training.runs import default_run
from annotation.work.models import Suggestion
from tests.annotation.assistance.steps import finished_run, predict_with, sweep
from tests.samples import labelled_utterances, utterance
from tests.working import do_job

pytestmark = pytest.mark.django_db(transaction=True)  # a job's heartbeat writes from another thread

LABELLED = list(labelled_utterances(170))
WAITING = [utterance(text, text) for text in ("apple", "bison", "crown", "dwelt")]


def guess(row, intent="Weather"):
    sure = 0.5 if row["text"] == "crown" else 0.999
    return {"intent": intent, "slots": [], "confidence": sure, "intent_chances": [sure, 1 - sure]}


@pytest.fixture(autouse=True)
def no_rest(monkeypatch):
    monkeypatch.setattr(quiet, "REST", timedelta())
    monkeypatch.setattr(Job, "seconds", 0)


@pytest.fixture
def project(load, monkeypatch):
    monkeypatch.setattr(quiet, "predict_unseen", lambda _, known, unseen, *a, **k: list(map(guess, unseen)))
    return load([*LABELLED[:50], *WAITING], "--split", "train", "--overlap", 1)


def due(project):
    sweep()
    watching.watch_labels()
    return QUIET_TASK.jobs(project).filter(state=State.QUEUED).first()


def retrained(project):
    if job := due(project):
        do_job(job.pk)
    return bool(job)


def test_a_real_one_helps_the_labelling_and_leaves_no_run_snapshot_or_file(load, settings, own_files):
    project = load([*LABELLED[:50], *WAITING], "--split", "train", "--overlap", 1)
    before = set(own_files.rglob("*"))
    assert retrained(project)
    assert QUIET_TASK.latest(project).result == {"suggested": 4, "ordered": 4}
    assert Confidence.objects.count() == 4
    assert contributions_to(project.items.get(key="apple")) == [("suggestion", "model", "fast")]
    assert (default_run(project), project.runs.count(), Snapshot.objects.count()) == (None, 0, 0)
    assert not [path for path in set(own_files.rglob("*")) - before if path.is_file()]


def test_the_queue_and_next_follow_it(project, annotator, browser_of):
    assert retrained(project)
    assert choose_next(project, 1, Progress()) == [project.items.get(key="crown").pk]
    assert annotator(project, "a").work()["item"]["id"] == "crown"
    assert "50 / 100" in browser_of(project).get("/p/p/assistance/").text


def test_it_waits_for_enough_new_labels_and_its_jobs_do_not_pile_up(project, load):
    def retrained_at(count):
        load(LABELLED[:count], "--split", "train")
        sweep()
        # As if they had been labelled here: an import alone calls for a new order.
        for job in QUIET_TASK.jobs(project):
            job.payload["refresh"] = project.jobs.filter(task="assist").latest("pk").pk
            job.save()
        return retrained(project)

    assert [retrained_at(count) for count in (50, 50, 99, 100, 150)] == [True, False, False, True, True]
    assert QUIET_TASK.jobs(project).count() == 2


def test_it_rests_between_jobs(project, monkeypatch):
    monkeypatch.setattr(quiet, "REST", timedelta(minutes=1))
    assert not due(project)


def test_a_slow_one_rests_longer_but_a_slow_first_order_does_not_delay_it(project, monkeypatch):
    monkeypatch.setattr(Job, "seconds", 600)
    assert retrained(project)
    Suggestion.objects.all().delete()
    assert not due(project)


def test_new_items_and_lost_suggestions_call_for_another(project, load):
    assert retrained(project)
    load([utterance("later", "later")], "--split", "train")
    assert retrained(project)
    Suggestion.objects.all().delete()
    assert [retrained(project), retrained(project), Suggestion.objects.count()] == [True, False, 5]


def test_a_persons_model_keeps_the_suggestions_and_orders_until_it_falls_behind(project, load, monkeypatch):
    assert retrained(project)
    predict_with(monkeypatch, lambda content: guess({"text": ""}, "Route"))
    counts = {"train": 50, "dev": 0, "test": 0}
    run = finished_run(project, snapshot=project.snapshots.create(counts=counts, dev_is_held_out=False))
    assert not retrained(project)
    load(LABELLED[:100], "--split", "train")
    assert retrained(project)
    assert project.assignments.filter(state="open").earliest("priority").item.key == "crown"
    assert set(Suggestion.objects.values_list("value__intent", "run_number")) == {("Route", run.pk)}
    assert set(Confidence.objects.values_list("value", flat=True)) == {0.999}
    assert default_run(project) == run


@pytest.mark.parametrize("how", [{}, {"state": State.RUNNING, "foreground": True}])
def test_it_makes_way_for_a_persons_training_and_comes_back(project, how):
    assert due(project)
    wanted = project.jobs.create(task="train", queue="gpu", **how)
    assert not due(project)
    wanted.delete()
    assert due(project)


def test_a_failed_one_is_shown_and_not_repeated(project, browser_of, monkeypatch):
    def fail(*arguments, **more):
        raise Problem("The model is damaged.")

    monkeypatch.setattr(quiet, "predict_unseen", fail)
    assert [retrained(project), retrained(project)] == [True, False]
    assert "The model is damaged." in browser_of(project).get("/p/p/assistance/").text


@pytest.mark.parametrize("left_on", ["active_learning", "quiet_retrains"])
def test_either_switch_stops_it(project, browser_of, left_on):
    assert due(project)
    browser_of(project).post("/p/p/assistance/", {left_on: "on", "retrain_every": 0})
    assert getattr(Options.of(project), left_on)
    assert not due(project)
