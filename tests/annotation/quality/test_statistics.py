"""What the statistics count, and what they leave out."""

import json

import pytest

from annotation.kinds.survey import Survey
from annotation.projects.models import Item
from annotation.quality.statistics import STATISTICS_TASK
from annotation.quality.verdicts import annotator_names, verdicts_of
from tests.samples import context, span, utterance, votes
from tests.working import do_job


@pytest.fixture
def stats(command):
    return lambda: json.loads(command("stats", "p", "--json"))


@pytest.fixture
def pages(browser_of):
    """The project's page and one annotator's, once the worker has been."""

    def read(project, name):
        client = browser_of(project)
        client.get("/p/p/quality/")
        do_job(project.jobs.get(task=STATISTICS_TASK).pk)
        paths = ("/p/p/quality/", f"/p/p/people/{project.members.get(name=name).pk}/")
        return [client.get(path).content.decode() for path in paths]

    return read


def test_agreement_leaves_out_answers_given_with_a_suggestion_in_view(load, stats, pages):
    def record(intent):
        agreed, other = {"intent": intent, "slots": [span(0, 2)]}, {"intent": "C", "slots": [span(3, 5)]}
        answers = zip("abc", (agreed, agreed, other), strict=True)
        return utterance(intent, annotations=[{"annotator": name, **each} for name, each in answers])

    project = load(map(record, "AB"))
    assert stats()["agreement"]["span_f1"] == pytest.approx(1 / 3)
    project.assignments.filter(member__name="c").update(saw_suggestion=True)
    figures = stats()
    assert (figures["agreement"]["alpha_nominal"], figures["agreement"]["span_f1"]) == (1, 1)
    assert (figures["answers"], figures["with_suggestion"]) == (6, 2)
    assert figures["annotators"]["c"]["agreement"]["alpha_nominal"] is None
    assert all("suggestion was in view: 2." in page for page in pages(project, "c"))


def test_gold_accuracy_sums_the_test_and_hidden_gold(load, stats, pages, command):
    project = load([context(f"c{number}") for number in range(4)])
    person = project.members.create(name="a", standing="paused")
    marks = [("hidden", 1, 3), ("test", 4, 5), ("practice", 0, 9), ("hidden", 0, 9)]
    for item, (use, right, judged) in zip(project.items.order_by("pk"), marks, strict=True):
        project.assignments.create(
            item=item, member=person, state="checked", gold_use=use, right=right, judged=judged
        )
    project.items.filter(key="c3").update(withdrawn=True)
    figures = stats()
    assert (
        figures["gold"] == figures["annotators"]["a"]["gold"] == {"right": 5, "judged": 8, "accuracy": 0.625}
    )
    assert figures["answers"] == 0
    printed = command("stats", "p")
    assert "Gold accuracy: 62.5% (5 of 8)" in printed
    assert ("ordinal" in printed, "span F1" in printed) == (True, False)  # of the project's kind alone
    assert all("62.5%" in page and "Paused" in page for page in pages(project, "a"))


def test_a_withdrawn_item_counts_nowhere(load, annotator, stats):
    a = annotator(load([context(f"c{number}", 1) for number in range(2)]), "a")
    a.grade(a.work(), "O")
    a.skip(a.work())
    Item.objects.update(withdrawn=True)
    figures = stats()
    assert [figures[name] for name in ("items", "answers", "seconds", "skip_rate")] == [0, 0, None, None]
    assert figures["annotators"] == {}


def test_figures_that_an_earlier_version_stored_still_show(load, pages, browser_of):
    project = load([context(candidates=[{"votes": votes("OOX")}])])
    pages(project, "a")
    job = project.jobs.get(task=STATISTICS_TASK)
    for figures in (job.result, *job.result["annotators"].values()):
        for name in ("gold", "with_suggestion", "reliability"):
            figures.pop(name, None)
    job.save()
    assert all("Fleiss" in page for page in pages(project, "a"))


def test_of_two_people_the_far_quicker_one_is_rushing():
    seconds = {"a": [3.0] * 10, "b": [10.0] * 10}
    people = Survey().figures((), dict.fromkeys(seconds, 0), seconds)["annotators"]
    assert [own["rushing"] for own in people.values()] == [True, False]


def test_names_stay_distinct_and_the_same_whoever_is_asked_for(load, annotator):
    project = load([context(candidates=[{"votes": votes("OOO", ["a", "a (imported)", "b"])}])])
    annotator(project, "a")
    names = annotator_names(project)
    assert sorted(names.values()) == ["a", "a (imported 2)", "a (imported)", "b"]
    assert all(annotator_names(project, [pk]) == {pk: name} for pk, name in names.items())
    [judged] = verdicts_of(project, list(project.items.all()))
    assert list(judged.judgments.answers) == ["a (imported 2)", "a (imported)", "b"]
