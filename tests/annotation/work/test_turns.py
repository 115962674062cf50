"""Real transactions side by side: who waits for whom, and what they see afterwards."""

import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest
from django.db import connection, connections, transaction
from django.http import Http404
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation.db import locks
from annotation.projects.models import Member, Project
from annotation.work import labelling, queue, turns
from annotation.work.models import Answer
from tests.annotation.work.steps import let_leases_end
from tests.annotation.work.test_seats import at_once
from tests.samples import span, utterance
from tests.settings import ON_SERVERS

pytestmark = pytest.mark.django_db(transaction=True)
on_postgres = pytest.mark.skipif(not ON_SERVERS, reason="SQLite has one writer.")

ANSWER = {"intent": "Weather", "slots": []}
AT_MOST = 60  # seconds, so that a fault fails a test and does not hang it


@pytest.fixture
def project_of(load):
    def make(items, overlap):
        seed = utterance("seed", intent="Weather", slots=[span(0, 2)])
        return load([seed, *(utterance(f"u{n}", f"u{n}") for n in range(items))], "--overlap", overlap)

    return make


@pytest.fixture
def beside():
    """Start an action in a thread with a connection of its own."""

    def run(action):
        try:
            return action()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(4) as pool:
        yield partial(pool.submit, run)


def until_waiting(count):
    for _ in range(AT_MOST * 100):
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
            if cursor.fetchone()[0] >= count:
                return
        time.sleep(0.01)
    pytest.fail("No one waits.")


@contextmanager
def overtaking(project, beside, action):
    """The block holds the project's lock, for which `action` waits with rows that were read before."""
    with transaction.atomic():
        project.lock()
        started = beside(action)
        if ON_SERVERS:  # on SQLite its transaction cannot even begin
            until_waiting(1)
        yield started


def reject(member):
    Member.objects.filter(pk=member.pk).update(rejected=True)
    labelling.set_active(Member.objects.get(pk=member.pk), False)


def test_a_lock_outside_a_transaction_is_refused():
    with pytest.raises(transaction.TransactionManagementError):
        locks.lock(1)


def test_whoever_takes_a_lock_gets_the_rows_as_they_are(project_of, annotator):
    project = project_of(1, 1)
    member = annotator(project, "a").member
    Project.objects.update(overlap=7)
    Member.objects.update(rejected=True)
    with transaction.atomic():
        project.lock(member)
    assert (project.overlap, member.rejected) == (7, True)


def test_resuming_a_member_beside_their_rejection_leaves_them_out(project_of, annotator, beside):
    project = project_of(1, 1)
    member = annotator(project, "a").member
    with overtaking(project, beside, lambda: labelling.set_active(member, True)) as resuming:
        reject(member)
    resuming.result(AT_MOST)
    assert project.members.values_list("active", "rejected").get(name="a") == (False, True)


@pytest.mark.parametrize("bar", [{"rejected": True}, {"active": False}])
def test_a_member_who_is_barred_while_they_wait_gets_no_lease(project_of, annotator, beside, bar):
    project = project_of(1, 1)
    member = annotator(project, "a").member
    with overtaking(project, beside, lambda: labelling.claim(member)) as claiming:
        project.members.update(**bar)
    assert claiming.result(AT_MOST) is None
    assert not member.assignments.exists()


def test_the_answer_of_a_member_who_is_rejected_while_it_waits_is_refused(project_of, annotator, beside):
    project = project_of(1, 1)
    member = annotator(project, "a").member
    send = partial(labelling.answer, member, labelling.claim(member), uuid.uuid4(), ANSWER, timezone.now())
    with overtaking(project, beside, send) as answering:
        reject(member)
    assert isinstance(answering.exception(AT_MOST), Http404)
    assert sorted(project.assignments.values_list("state", flat=True)) == ["expired", "open"]


def test_a_suspension_reopens_seats_by_the_rules_after_its_wait(project_of, annotator, beside):
    project = project_of(1, 5)
    project.items.update(split="train")
    member = annotator(project, "a").member
    Project.objects.update(rule_values={"adaptive": True})
    labelling.claim(member)
    with overtaking(project, beside, lambda: labelling.set_active(member, False)) as suspending:
        Project.objects.update(rule_values={})
    suspending.result(AT_MOST)
    assert project.assignments.filter(state="open").count() == 5


@on_postgres
def test_an_answer_does_not_wait_for_an_answer_to_another_item(project_of, annotator, beside):
    project = project_of(4, 1)
    a, b = annotator(project, "a"), annotator(project, "b")
    lease, work = labelling.claim(a.member), b.work()
    Project.objects.update(scoring_requested=False)
    with turns.turn(a.member, lease):
        labelling.answer(a.member, lease, uuid.uuid4(), ANSWER, timezone.now())
        assert labelling.claim(a.member).item.key == "u2"
        assert beside(lambda: b.answer(work, ANSWER)).result(AT_MOST).json()["next"]["item"]["id"] == "u3"


@on_postgres
def test_a_claim_does_not_wait_for_one_that_passed_over_its_item(project_of, annotator, beside):
    project = project_of(2, 3)
    a, b = (annotator(project, name).member for name in "ab")
    has_passed, may_commit = threading.Event(), threading.Event()

    def pass_over():
        with turns.turn(b):
            lease = labelling.claim(b)
            has_passed.set()
            may_commit.wait(AT_MOST)
        return lease.item.key

    with turns.turn(a), connection.cursor() as cursor:
        seat = queue.take_next(a, is_hired=False)
        passing = beside(pass_over)
        try:
            assert has_passed.wait(AT_MOST)
            cursor.execute("SET LOCAL lock_timeout = '1s'")
            assert len(queue.remove(seat)) == 2
        finally:
            may_commit.set()
    assert passing.result(AT_MOST) == "u1"


@on_postgres
def test_the_last_free_seat_is_waited_for_and_the_answer_is_saved_first(project_of, annotator, beside):
    project = project_of(2, 2)
    a, b = annotator(project, "a"), annotator(project, "b")
    a.answer(a.work(), ANSWER)
    work = b.work()
    with turns.turn(a.member, a.member.assignments.get(state="leased")):
        answering = beside(lambda: b.answer(work, ANSWER))
        until_waiting(1)
        assert Answer.objects.filter(assignment__member=b.member).count() == 1
    assert answering.result(AT_MOST).json()["next"]["item"]["id"] == "u1"


@on_postgres
def test_later_answers_do_not_overtake_a_change_that_waits(project_of, annotator, beside):
    project = project_of(4, 1)
    a, b = annotator(project, "a"), annotator(project, "b")
    work = b.work()

    @transaction.atomic
    def change():
        project.lock()
        return Answer.objects.count()

    with turns.turn(a.member):
        changing = beside(change)
        until_waiting(1)
        answering = beside(lambda: b.answer(work, ANSWER))
        until_waiting(2)
    assert (changing.result(AT_MOST), answering.result(AT_MOST).status_code) == (0, 200)


def test_overlap_stays_exact_through_skips_late_answers_and_changes(project_of, annotator):
    project = project_of(12, 3)
    people = [annotator(project, f"a{number}") for number in range(6)]

    def label(person, skips):
        work = person.work()
        for step in range(100):
            if work["assignment"] is None:
                return
            reply = person.skip(work) if step in skips else person.answer(work, ANSWER)
            work = reply.json()["next"]

    def expire():
        for _ in range(10):
            with transaction.atomic():
                project.lock()
                let_leases_end(project)
            time.sleep(0.03)

    at_once([expire, *(partial(label, person, {n, n + 3}) for n, person in enumerate(people))])
    for person in people:
        labelling.restore_skipped(person.member)
        label(person, ())
    seats = project.assignments.filter(state__in=["open", "leased", "submitted"])
    assert sorted(seats.values_list("item__key", "state")) == sorted(
        (f"u{number}", "submitted") for number in range(12) for _ in range(3)
    )


def statements_of(action):
    """Without the transaction's own beginning and end."""
    with CaptureQueriesContext(connection) as captured:
        action()
    return sum(not each["sql"].startswith(("BEGIN", "COMMIT")) for each in captured)


def test_an_answer_with_its_next_claim_takes_twelve_statements(project_of, annotator):
    project = project_of(6, 2)
    a, b = annotator(project, "a"), annotator(project, "b")
    works = {each: each.answer(each.work(), ANSWER).json()["next"] for each in (a, b)}
    counts = [statements_of(partial(each.answer, work, ANSWER)) for each, work in works.items()]
    # The first starts an item, after a search of the started ones. SQLite takes no lock.
    assert counts == ([13, 12] if ON_SERVERS else [12, 11])
