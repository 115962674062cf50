import pytest

from annotation.assistance import refreshing
from annotation.assistance.effect import EFFECT_TASK
from annotation.assistance.models import Options
from annotation.core.problems import Problem
from annotation.quality import reviewing
from annotation.work.models import Suggestion
from annotation.work.suggestions import is_withheld
from nlu import relabelling
from tests.annotation.assistance.steps import finished_run, predict_with, sweep
from tests.samples import context, span, utterance
from tests.working import do_job

pytestmark = pytest.mark.django_db(transaction=True)  # a job's heartbeat writes from another thread

WEATHER = {"intent": "Weather", "slots": [span(0, 2)]}
ROUTE = {"intent": "Route", "slots": []}


def open_items(count, split="train", name="u"):
    return [utterance(f"{name}{number}", f"札幌の天気{name}{number}", split=split) for number in range(count)]


@pytest.fixture
def project(load, monkeypatch):
    predict_with(monkeypatch, lambda content: WEATHER | {"confidence": 0.9})
    seeds = [utterance("w", **WEATHER), utterance("r", **ROUTE)]
    project = load(
        [*seeds, *open_items(30), *open_items(2, "dev", "d"), *open_items(2, "test", "t")], "--overlap", 1
    )
    Options.objects.create(project=project)  # in import order
    finished_run(project)
    return project


def suggested():
    return list(Suggestion.objects.values_list("value", flat=True))


def test_training_items_but_a_fifth_come_with_an_answer_that_is_accepted(project, annotator):
    assert sweep() == [{"suggested": 30, "ordered": 0}]
    assert sweep() == []
    person, helped = annotator(project, "a"), set()
    while (work := person.work())["assignment"]:
        if "suggestion" in work:
            helped.add(work["item"]["id"])
        assert person.answer(work, work.get("suggestion", ROUTE)).status_code == 200
    assert helped == {
        item.key for item in project.items.filter(key__startswith="u") if not is_withheld(item.pk)
    }
    assert 0.19 < sum(map(is_withheld, range(10_000))) / 10_000 < 0.21


def test_a_newer_run_and_later_items_are_noticed(project, load, monkeypatch):
    sweep()
    load(open_items(3, name="later"))
    assert sweep()[0]["suggested"] == 33
    predict_with(monkeypatch, lambda content: ROUTE)
    run = finished_run(project)
    sweep()
    assert list(Suggestion.objects.values_list("value", "run_number")) == [(ROUTE, run.pk)] * 33


def test_suggestions_follow_renamed_tied_and_retired_labels(project):
    sweep()
    weather, city = project.intents.get(name="Weather"), project.slots.get()
    relabelling.update(weather, "Forecast")
    sweep()
    assert suggested() == [WEATHER | {"intent": "Forecast"}] * 30
    city.intents.set(project.intents.filter(name="Route"))
    sweep()
    assert suggested() == [{"intent": "Forecast", "slots": []}] * 30
    project.intents.filter(pk=weather.pk).update(retired=True)
    relabelling.update(weather, "Forecast")
    assert sweep()[0]["suggested"] == 0
    assert sweep() == []


def test_a_suggestion_that_the_labels_have_outgrown_is_not_handed_out(project, annotator):
    sweep()
    project.slots.get().intents.set(project.intents.filter(name="Route"))
    annotator(project, "a").work()
    assert project.assignments.get(state="leased").suggestion is None


def test_the_switch_takes_them_away_at_once_and_brings_them_back(project, browser_of):
    sweep()
    researcher = browser_of(project)
    researcher.post("/p/p/assistance/", {"retrain_every": 0})
    assert suggested() == []
    sweep()
    assert (suggested(), sweep()) == ([], [])
    researcher.post("/p/p/assistance/", {"suggest": "on", "retrain_every": 0})
    sweep()
    assert len(suggested()) == 30


def test_a_failure_is_shown_and_tried_again_only_on_request(project, browser_of, monkeypatch):
    def fail(*arguments):
        raise Problem("The model is damaged.")

    with monkeypatch.context() as broken:
        broken.setattr(refreshing, "predict", fail)
        assert (sweep(), sweep()) == ([None], [])
    researcher = browser_of(project)
    assert "The model is damaged." in researcher.get("/p/p/assistance/").text
    researcher.post("/p/p/assistance/refresh/")
    assert sweep()[0]["suggested"] == 30


def test_ranking_gets_none(load, browser_of):
    project = load([context(split="train")])
    finished_run(project)
    assert sweep() == []
    assert list(browser_of(project).get("/p/p/assistance/").context["form"].fields) == [
        "active_learning",
        "quiet_retrains",
        "retrain_every",
    ]


def test_the_effect_counts_acceptance_and_judges_it_only_by_those_who_were_not_swayed(
    load, annotator, browser_of, monkeypatch
):
    predict_with(monkeypatch, lambda content: WEATHER)
    earlier = {"annotations": [{"annotator": "unaided", **ROUTE}]}
    records = open_items(6)
    records[0] |= earlier
    project = load([utterance("w", **WEATHER), *records], "--overlap", 2)
    items = {item.key: item for item in project.items.all()}
    monkeypatch.setattr("annotation.work.suggestions.is_withheld", lambda pk: pk == items["u5"].pk)
    Options.objects.create(project=project)
    finished_run(project)
    sweep()
    person = annotator(project, "a")
    given = {"u0": WEATHER, "u1": WEATHER, "u2": ROUTE, "u3": WEATHER, "u4": WEATHER, "u5": ROUTE}
    while (work := person.work())["assignment"]:
        person.answer(work, WEATHER)
        person.answer(work, given[work["item"]["id"]])  # the latest revision counts
    reviewer = annotator(project, "r", "reviewer").member
    for key, label in {"u1": ROUTE, "u2": ROUTE, "u3": WEATHER}.items():
        reviewing.decide(items[key], reviewer, label)

    researcher = browser_of(project)
    assert "Computing…" in researcher.get("/p/p/assistance/").text
    do_job(project.jobs.get(task=EFFECT_TASK).pk)
    page = researcher.get("/p/p/assistance/")
    figures = page.context["effect"].result
    rates = {
        row: (figures[row]["answers"], figures[row]["same_as_model"])
        for row in ("shown", "withheld", "wrong")
    }
    assert rates == {"shown": (5, 4 / 5), "withheld": (1, 0), "wrong": (3, 2 / 3)}
    assert figures["judged"] == 4
    assert figures["shown"]["seconds"] > 0
    assert "66.7%" in page.text
