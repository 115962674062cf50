"""An import goes in many transactions, and is still whole or absent, also when it is undone."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone

from annotation.core.problems import Problem
from annotation.datasets.finishing import tidy
from annotation.datasets.formats import plan_for_records
from annotation.datasets.importing import add_records, import_files
from annotation.evaluation.method import count_labelling
from annotation.files.formats import ReadOptions
from annotation.jobs.attempts import Progress, Stopped
from annotation.projects.models import Import, Item, Project
from annotation.quality import progress
from annotation.quality.models import Score
from annotation.quality.scoring import resend_lost_requests, score
from annotation.work import seats
from annotation.work.marks import mark_changed
from annotation.work.models import Answer, Assignment
from tests.samples import context, span, utterance, votes

ANSWER = {"intent": "A", "slots": []}


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr("annotation.datasets.checking._BATCH_RECORDS", 10)


def said(name, intent="New"):
    return {"annotator": name, "intent": intent, "slots": [span(0, 1, "new")]}


def second_file():
    """It adds to old items in every way, and brings items, labels and annotators of its own."""
    yield utterance("open", annotations=[said("b")])
    yield utterance("settled", intent="New")
    yield from (utterance(f"n{number}", annotations=[said("c")]) for number in range(30))


@pytest.fixture
def project(load):
    first = [
        utterance("seed", **ANSWER),
        utterance("open", annotations=[said("a", "A")]),
        utterance("settled"),
    ]
    return load(first)


@pytest.fixture
def state(project, export):
    def read():
        seated = project.assignments.order_by("item", "state").values_list("item", "state", "member__name")
        names = [list(rows.values_list("name")) for rows in (project.members, project.intents, project.slots)]
        return export(), list(seated), names, Item.stored.count(), Answer.objects.count()

    return read


def run(project, records, watch, overlap=None):
    return import_files(project, plan_for_records(records, ReadOptions()), Progress(watch), overlap)


def ending_in(stage, error):
    def watch(state):
        if state["stage"] == stage and (state["fraction"] or stage != "Saving"):
            raise error

    return watch


def test_nothing_shows_until_all_is_stored(project, export):
    before, seen = export(), []

    def watch(state):
        if state["stage"] == "Saving":
            seen.append((Item.stored.count(), export() == before, Item.objects.count()))

    run(project, second_file(), watch)
    assert seen == [(count, True, 3) for count in (3, 11, 21, 31, 33)]
    assert len(export()) == 33


def test_the_tallies_and_the_people_wait_for_the_whole_import(load):
    project, seen = load([context("c", candidates=[{"text": "あ", "votes": votes("O")}])]), []

    def counts():
        people = list(progress.members_at_work(project).values_list("name", "done"))
        return (
            progress.tallies(project),
            progress.seat_counts(project),
            people,
            count_labelling(project, Progress()),
        )

    before = counts()
    more = (context(f"n{n}", candidates=[{"text": "あ", "votes": votes("OXO")}]) for n in range(15))
    run(project, more, lambda state: state["stage"] == "Saving" and seen.append(counts()))
    assert seen == [before] * 3
    assert all(now != then for now, then in zip(counts(), before, strict=True))


def test_a_cancelled_import_leaves_nothing(project, state):
    before = state()
    with pytest.raises(Stopped):
        run(project, second_file(), ending_in("Saving", Stopped))
    assert (state(), project.imports.count()) == (before, 1)


def test_a_new_project_goes_with_its_failed_import(load):
    with pytest.raises(CommandError, match="line 31: The id “n0”"):
        load(
            [
                *(utterance(f"n{number}", annotations=[said("a")]) for number in range(30)),
                utterance("n0", "別"),
            ]
        )
    assert not Project.objects.exists()


class Killed(BaseException):
    pass


def kill(project, stage, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Killed):
        if stage == "Saving":
            patch.setattr(
                "annotation.datasets.importing.finish", lambda *_: None
            )  # the dead clear nothing up
        run(project, second_file(), ending_in(stage, Killed))


def fall_silent():
    Import.objects.update(touched_at=timezone.now() - timedelta(minutes=1))


def test_what_a_dead_import_left_is_swept_away(project, state, monkeypatch):
    before, sent = state(), []
    kill(project, "Saving", monkeypatch)
    tidy(project, Progress())
    assert Item.stored.count() == 11  # it may only be slow
    with pytest.raises(Problem, match="under way has the same records"):
        add_records(project, [utterance("n0")])

    fall_silent()
    monkeypatch.setattr("annotation.quality.scoring.send_after_commit", lambda *message: sent.append(message))
    resend_lost_requests()
    assert ("tidy-imports", "default", project.pk) in sent
    tidy(project, Progress())
    assert state() == before


@pytest.mark.parametrize(("stage", "added"), [("Saving", 30), ("Opening for labelling", 0)])
def test_the_next_import_first_brings_a_dead_one_to_rest(project, load, monkeypatch, stage, added):
    kill(project, stage, monkeypatch)
    fall_silent()
    assert load(second_file()).report["added"] == added
    assert project.assignments.filter(state="open").count() == 1 + 30 * 2
    assert not project.items.filter(score=None).exists()


def test_an_import_taken_for_dead_stops_when_it_wakes(project, state):
    before = state()

    def watch(state):
        if state["fraction"]:
            fall_silent()
            tidy(project, Progress())

    with pytest.raises(Problem, match="took it over"):
        run(project, second_file(), watch)
    assert state() == before


def test_an_id_that_comes_again_in_a_later_batch_adds_its_answers(load, export):
    load(utterance(f"n{number}", annotations=[said(name)]) for name in "abc" for number in range(8))
    assert [(len(record["annotations"]), record["intent"]) for record in export()] == [(3, "New")] * 8


@pytest.mark.parametrize("adaptive", [False, True])
def test_the_first_seats_are_those_that_counting_them_would_open(load, command, adaptive):
    project = load([context("seed")])
    command("project", "p", "--set", f"adaptive={adaptive}")
    candidates = [{"votes": votes(grades)} for grades in ("", "O", "OO", "OX", "OOOO")] + [{"correct": True}]
    project = load(context(f"c{n}", [each], split="train") for n, each in enumerate(candidates))
    opened = list(Assignment.objects.values())
    seats.reconcile(project, project.items.values_list("pk", flat=True))
    assert list(Assignment.objects.values()) == opened


def undo_last(command):
    command("imports", "p", "--undo", Import.objects.filter(stage="done").latest("pk").pk)


def test_an_undo_takes_back_all_that_the_import_added(project, load, command, state):
    before = state()
    load(second_file(), "--overlap", 2)
    assert state() != before
    undo_last(command)
    assert state() == before
    assert load(second_file()).report["added"] == 30


def test_a_reserved_item_does_not_hinder_an_undo_but_an_answer_does(load, command, annotator):
    project = load([utterance("seed", **ANSWER)])
    person = annotator(project, "person")
    load([utterance()])
    work = person.work()
    undo_last(command)
    assert (person.answer(work, ANSWER).status_code, person.work()["assignment"]) == (404, None)
    load([utterance()])
    person.answer(person.work(), ANSWER)
    with pytest.raises(CommandError, match="Someone has labelled"):
        undo_last(command)


def test_imports_are_undone_from_the_last_if_they_share_items(project, load, command):
    load(second_file())
    with pytest.raises(CommandError, match="Undo that one first"):
        command("imports", "p", "--undo", project.imports.earliest("pk").pk)


@pytest.mark.django_db(transaction=True)
def test_case_16_five_people_label_during_an_import_and_get_its_rows_only_once_it_is_whole(load, annotator):
    old = [utterance(f"old{n}", f"札幌の天気{n}") for n in range(3)]
    project = load([utterance("seed", **ANSWER), *old], "--overlap", 5)
    people, given = [annotator(project, name) for name in "abcde"], []

    def label(person):
        try:
            work = person.work()
            return work["assignment"] and (work["item"]["id"], person.answer(work, ANSWER).status_code)
        finally:
            connection.close()

    def watch(state):
        if state["stage"] == "Saving":
            given.append(pool.map(label, people))  # they race the import's next transaction
            if state["fraction"] == 1:
                given[:] = [each for results in given for each in results]

    with ThreadPoolExecutor(5) as pool:
        run(project, (utterance(f"new{n}", f"札幌の雨{n}") for n in range(80)), watch)
        assert set(given) == {None, *((f"old{n}", 200) for n in range(3))}
        # Not all get the first, since a claim passes over an item that another is taking.
        assert [(key[:3], status) for key, status in pool.map(label, people)] == [("new", 200)] * 5


def test_the_first_scores_are_the_scorers_own_even_if_the_rules_change_meanwhile(load, command):
    def scores():
        return list(Score.objects.order_by("pk").values())

    def records(prefix):
        return (
            context(f"{prefix}{n}", [{"votes": votes("OTXOO"[: n % 6])}, {"correct": True}])
            for n in range(24)
        )

    project = load(records("a"))
    project.members.filter(name="b").update(rejected=True)
    load(records("b"))
    run(
        project,
        records("c"),
        lambda state: state["fraction"] and command("project", "p", "--set", "min_votes=1"),
    )
    load(records("d"))
    first = scores()
    mark_changed(project, project.items.all())
    score(project)
    assert scores() == first
