"""Figures from before a change are marked, and renewed."""

import json
import re
from datetime import timedelta

import pytest
from django.db.models import F

from annotation.celery import app
from annotation.quality import reviewing
from annotation.quality.gold_items import make_gold
from annotation.quality.reports import current_report
from annotation.quality.statistics import STATISTICS_TASK
from annotation.work.rejecting import set_rejected
from tests.samples import utterance

MARK = "These figures are out of date"


def answered(key, intents):
    pairs = zip("abc", intents, strict=True)
    return utterance(key, annotations=[{"annotator": name, "intent": each} for name, each in pairs])


def work(project):
    app.loader.import_default_modules()
    for job in project.jobs.filter(state="queued"):
        app.tasks[job.task](job.pk)


@pytest.fixture
def project(load):
    return load([answered("u1", "AAA"), answered("u2", "BBB"), utterance("open")])


@pytest.mark.parametrize(
    ("page", "api"),
    [("quality/", "statistics/"), ("method/", "method/"), ("assistance/", "assistance/effect/")],
)
def test_after_an_import_they_are_marked_until_the_new_ones_are_there(
    project, load, browser_of, annotator, page, api
):
    client, script = browser_of(project), annotator(project, "r", "researcher").client

    def look():
        reply = script.get(f"/api/v1/projects/p/{api}").json()
        text = client.get(f"/p/p/{page}").text
        polled = set(re.findall(r'data-live="(\w*)"[^>]*data-refresh', text)) - {"quiet"}  # which never rests
        return reply["outdated"], MARK in text, reply["busy"], bool(polled)

    assert look() == (False, False, True, True)
    work(project)
    assert look() == (False,) * 4
    load([answered("u3", "ABC")])
    assert look() == (True,) * 4
    work(project)
    assert look() == (False,) * 4


def test_the_renewed_figures_are_those_of_the_command(project, load, command):
    for records in ([], [answered("u3", "ABA")]):
        if records:
            load(records)
        current_report(project, STATISTICS_TASK)
        work(project)
    shown = current_report(project, STATISTICS_TASK).job.result["agreement"]
    assert shown == json.loads(command("stats", "p", "--json"))["agreement"]
    assert shown["alpha_nominal"] < 1


def test_every_kind_of_change_is_noticed(project, annotator, command):
    person, item = annotator(project, "d", "reviewer"), project.items.get(key="u1")
    held = person.work()
    changes = {
        "skip": lambda: person.skip(held),
        "answer": lambda: person.answer(held, {"intent": "A"}),
        "edit": lambda: person.answer(held, {"intent": "B"}),
        "decision": lambda: reviewing.decide(item, person.member, {"intent": "B"}),
        "gold": lambda: make_gold(item),
        "rejection": lambda: set_rejected(project.members.get(name="a"), True),
        "settings": lambda: command("project", "p", "--set=overlap=2"),
    }
    for name, change in changes.items():
        current_report(project, STATISTICS_TASK)
        work(project)
        assert not current_report(project, STATISTICS_TASK).outdated, name
        change()
        assert current_report(project, STATISTICS_TASK).outdated, name


def test_a_download_of_the_method_report_is_never_out_of_date(project, load, browser_of):
    client = browser_of(project)
    client.get("/p/p/method/")
    work(project)
    before = client.get("/p/p/method/?download=all.csv").content
    load([answered("u3", "ABC")])
    at_once = client.get("/p/p/method/?download=all.csv").content
    work(project)
    assert before != at_once == client.get("/p/p/method/?download=all.csv").content


def test_a_slow_count_rests_before_the_next_and_a_failed_one_is_not_tried_without_end(project, load):
    current_report(project, STATISTICS_TASK)
    work(project)
    jobs = project.jobs.filter(task=STATISTICS_TASK)
    jobs.update(started_at=F("started_at") - timedelta(minutes=10))
    load([answered("u3", "ABC")])
    assert (current_report(project, STATISTICS_TASK)[1:], jobs.count()) == ((True, True), 1)
    jobs.update(started_at=F("finished_at"))
    current_report(project, STATISTICS_TASK)
    jobs.filter(state="queued").update(state="failed", finished_at=F("created_at"))
    assert (current_report(project, STATISTICS_TASK)[1:], jobs.count()) == ((False, True), 2)
