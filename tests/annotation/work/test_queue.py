import uuid

import pytest
from django.db import connection
from django.utils import timezone

from annotation.work import labelling
from tests.samples import context, votes


def answer_all(person, most):
    work, keys = person.work(), []
    while work["assignment"] and len(keys) < most:
        keys.append(work["item"]["id"])
        work = person.grade(work, "O").json()["next"]
    return keys


def test_a_claim_costs_the_database_no_more_for_someone_far_ahead(load, annotator):
    """In steps of SQLite's virtual machine, which a scan of the started items would multiply."""
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite counts its steps.")
    ahead = annotator(load([context(f"c{number}", 1) for number in range(120)]), "ahead")

    def steps_of_a_claim():
        labelling.skip(ahead.member, labelling.claim(ahead.member))
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        labelling.claim(ahead.member)
        connection.connection.set_progress_handler(None, 1)
        return len(steps)

    answer_all(ahead, 10)
    early = steps_of_a_claim()
    answer_all(ahead, 100)
    assert steps_of_a_claim() < 1.3 * early


def test_a_seat_that_comes_free_behind_the_bookmark_is_still_found(load, annotator):
    a = annotator(load([context(f"c{number}", 1) for number in range(4)]), "a")
    b = annotator(a.member.project, "b")
    answer_all(b, 3)
    a.skip(a.work())
    assert answer_all(a, 10) == ["c1", "c2", "c3"]
    labelling.restore_skipped(a.member)
    assert answer_all(a, 10) == ["c0"]


def test_a_skipped_item_keeps_its_priority(load, annotator):
    project = load([context(f"c{number}", 1) for number in range(3)], "--overlap", 1)
    for priority, key in enumerate(["c2", "c1", "c0"], -3):
        project.assignments.filter(item__key=key).update(priority=priority)
    a = annotator(project, "a")
    a.skip(a.work())
    assert annotator(project, "b").work()["item"]["id"] == "c2"


def test_an_answer_counts_seats_by_the_rules_as_they_are_when_its_turn_comes(load, annotator, command):
    project = load([context("c", [{"votes": votes("O")}], split="train")], "--overlap", 5)
    command("project", "p", "--set=adaptive=true")
    project.refresh_from_db()
    member = annotator(project, "z").member
    lease = labelling.claim(member)
    command("project", "p", "--set=adaptive=false")
    labelling.answer(member, lease, uuid.uuid4(), {"grades": {lease.layout["ids"][0]: "O"}}, timezone.now())
    assert project.assignments.filter(state="open").count() == 3
