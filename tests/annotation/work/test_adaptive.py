"""Adaptive overlap, from the seats to the export."""

import io
import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.datasets.splitting import deal_again
from annotation.jobs.attempts import Progress
from annotation.kinds.judgments import Judgments
from annotation.quality import tasks
from annotation.quality.statistics import STATISTICS_TASK
from annotation.training.snapshots import _tokenised_rows
from annotation.work import seats
from annotation.work.models import Answer
from annotation.work.rejecting import set_rejected
from nlu.domain import consensus as nlu
from ranking.domain import consensus as ranking
from tests.ranking.grades import graded
from tests.samples import context, span, utterance, votes
from tests.working import do_job

BOTH_KINDS = pytest.mark.parametrize("kind", ["ranking", "nlu"])


@pytest.fixture
def start(load, command):
    """A project with one open item, where O and X stand for two intents too."""

    def make(kind, *settings, split="train", slug="p"):
        known = [utterance(name, f"例{name}", intent=name, split="test") for name in "OX"]
        records = (
            [context(candidates=1, split=split)] if kind == "ranking" else [utterance(split=split), *known]
        )
        project = load(records, slug=slug)
        command("project", slug, *(f"--set={each}" for each in ("adaptive=true", *settings)))
        project.refresh_from_db()
        return project

    return make


def say(person, label):
    """Answer if there is work, and tell whether there was."""
    work = person.work()
    if not work["assignment"]:
        return False
    if "candidates" in work["item"]:
        reply = person.grade(work, label)
    else:
        reply = person.answer(work, {"intent": label, "slots": []})
    assert reply.status_code == 200
    return True


@pytest.fixture
def spend(annotator):
    """How many of these votes are asked for."""
    return lambda project, labels, names="abcdefg": sum(
        say(annotator(project, name), label) for name, label in zip(names, labels, strict=False)
    )


def is_labelled(record):
    return "intent" in record or "correct" in record.get("candidates", [{}])[0]


@BOTH_KINDS
@pytest.mark.parametrize(
    ("labels", "setting", "spent"),
    [
        ("OOXXX", "extra_seats=2", 2),
        ("XXOOO", "extra_seats=2", 2),
        ("OXOOXX", "extra_seats=2", 4),
        ("OXOXOX", "extra_seats=2", 5),
        ("OXOXOX", "extra_seats=0", 3),
        ("OOOOO", "overlap=5", 3),
        ("OX", "overlap=1", 1),
        ("OOOO", "adaptive=false", 3),
    ],
)
def test_seats_follow_the_votes(start, spend, kind, labels, setting, spent):
    assert spend(start(kind, setting), labels) == spent


@BOTH_KINDS
@pytest.mark.parametrize("split", ["dev", "test"])
def test_held_out_items_keep_the_fixed_overlap(start, spend, export, kind, split):
    project = start(kind, split=split)
    spend(project, "OO")
    assert not is_labelled(export()[0])
    assert spend(project, "XXX", "xyz") == 1


@BOTH_KINDS
def test_a_third_seat_is_not_taken_before_it_is_known_to_be_needed(start, annotator, kind):
    project = start(kind)
    assert [bool(annotator(project, name).work()["assignment"]) for name in "abc"] == [True, True, False]


@pytest.fixture
def reliable_pair(start, annotator):
    def make(kind):
        project = start(kind, "overlap=5")
        pair = [annotator(project, name) for name in "ab"]
        project.members.update(reliability={"agreement": 0.9})
        assert all(say(person, "O") for person in pair)
        return project

    return make


@BOTH_KINDS
def test_a_label_from_reliable_people_lasts_and_travels(reliable_pair, export, load, command, kind):
    project = reliable_pair(kind)
    assert not project.assignments.filter(state="open").exists()
    exported = export()
    assert is_labelled(exported[0])
    assert project.items.get(split="train").score.status == "labelled"
    assert len(_tokenised_rows(project, Progress(), io.BytesIO())["train"]) == 1
    project.members.update(reliability=None)
    assert export() == exported
    load(exported, slug="q")
    command("project", "q", "--set=adaptive=true", "--set=overlap=5")
    assert export(slug="q") == exported


@BOTH_KINDS
@pytest.mark.parametrize("cause", ["suggestion", "unreliable", "rejected", "switched off"])
def test_a_seat_opens_when_the_reason_to_stop_is_gone(reliable_pair, command, kind, cause):
    project = reliable_pair(kind)
    one = project.members.filter(name="a")
    if cause == "suggestion":
        one.get().assignments.update(saw_suggestion=True)
    elif cause == "unreliable":
        one.update(reliability={"agreement": 0.4})
    elif cause == "rejected":
        set_rejected(one.get(), True)
    else:
        command("project", "p", "--set=adaptive=false")
        project.refresh_from_db()
    seats.reconcile(project, project.items.values_list("pk", flat=True))
    assert project.assignments.filter(state="open").count() == (3 if cause == "switched off" else 1)


def test_an_item_that_leaves_the_train_split_gets_its_seat_back(start, spend):
    project = start("ranking")
    spend(project, "OO")
    project.items.update(split_is_named=False)
    project.dev_share, project.test_share = 0, 100
    project.save(update_fields=["dev_share", "test_share"])
    deal_again(project)
    assert spend(project, "XX", "xy") == 1


def test_imported_votes_may_close_seats_but_add_none(load, command):
    ballots = {"agreed": "OO", "close": "OXO", "open": "OX"}
    project = load([context(key, [{"votes": votes(each)}], split="train") for key, each in ballots.items()])
    command("project", "p", "--set=adaptive=true")
    assert [seat.item.key for seat in project.assignments.filter(state="open")] == ["open"]


def test_a_worker_keeps_reliabilities_up_to_date(load, command):
    ballots = [votes(grades) for grades in ("OOOX", "XXXX") * 5]
    project = load([context(f"c{number}", [{"votes": each}]) for number, each in enumerate(ballots)])
    tasks.score(project.pk)
    assert not project.jobs.filter(task=STATISTICS_TASK).exists()
    command("project", "p", "--set=adaptive=true")
    project.members.filter(name="c").update(standing="paused")
    tasks.score(project.pk)
    do_job(project.jobs.get(task=STATISTICS_TASK).pk)
    stored = dict(project.members.values_list("name", "reliability"))
    assert stored["a"]["agreement"] > 0.5 > 0 > stored["d"]["agreement"]
    assert stored["c"] is None
    assert (
        json.loads(command("stats", "p", "--json"))["annotators"]["a"]["reliability"]
        == stored["a"]["agreement"]
    )


def test_counting_seats_reads_no_answers_where_they_cannot_matter(load, spend, django_assert_num_queries):
    project = load([context(candidates=1)])
    spend(project, "O")
    item = project.items.get()
    with django_assert_num_queries(6) as made:
        seats.reconcile(project, [item.pk])
    assert not any(Answer._meta.db_table in each["sql"] for each in made)


def judged(content, answers):
    return Judgments(content, {str(name): each for name, each in enumerate(answers)}, for_training=True)


def check_every_stop(kind, rules, content, options, overlap, verdict_of, start=()):
    """Wherever the rule stops short, every way of going on gives the verdict that the item has already."""
    so_far = judged(content, start)
    if kind.seats_needed(so_far, overlap, rules) > len(start):
        for answer in options:
            check_every_stop(kind, rules, content, options, overlap, verdict_of, (*start, answer))
    elif len(start) < overlap:
        verdict = kind.merge(so_far, overlap, rules)
        assert verdict.status == "labelled"
        for rest in product(options, repeat=overlap - len(start)):
            full = kind.merge(judged(content, start + rest), overlap, rules)
            assert verdict_of(full) == verdict_of(verdict)


@given(st.integers(3, 6), st.sampled_from([1, 30, 33.3, 50, 60, 75, 100]))
def test_an_early_stop_never_changes_whether_a_candidate_is_correct(overlap, threshold):
    rules = ranking.Rules(adaptive=True, extra_seats=0, threshold=threshold)
    options = [graded(grade) for grade in "OX"]
    content = context(candidates=1)
    check_every_stop(
        ranking, rules, content, options, overlap, lambda v: v.label["candidates"]["r0"]["correct"]
    )


@pytest.mark.parametrize("overlap", [3, 4, 5])
def test_an_early_stop_never_changes_an_utterances_label(overlap):
    taggings = [[], [span(0, 2)], [span(1, 3)], [span(0, 2), span(3, 4)]]
    options = [{"intent": "A", "slots": slots} for slots in taggings] + [{"intent": "B", "slots": []}]
    rules = nlu.Rules(adaptive=True, extra_seats=0)
    check_every_stop(nlu, rules, {"text": "あいうえ"}, options, overlap, lambda verdict: verdict)


def test_one_close_call_among_many_candidates_buys_no_seat():
    rules, content = ranking.Rules(adaptive=True), context(candidates=4)

    def needed(*rows):
        return ranking.seats_needed(judged(content, [graded(row) for row in rows]), 3, rules)

    assert (needed("OXXX", "OXXX", "OOXX"), needed("OXXX", "OXXX", "XOXX")) == (3, 4)
