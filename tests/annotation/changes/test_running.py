"""The mechanism: the record, the batches, and going on after a kill."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.changes import pace, running
from annotation.changes.models import Change
from annotation.changes.operations import Operation, Pass, ids, weighed
from annotation.changes.pace import Pace
from annotation.changes.running import finish_changes, settle, wake_for_unattended
from annotation.changes.starting import changing, start
from annotation.core.problems import Problem
from annotation.datasets.splitting import deal_again
from annotation.datasets.undoing import Undoing
from annotation.jobs.attempts import Progress
from annotation.privacy import choosing
from annotation.projects.models import Item
from annotation.quality.reconfiguring import save_settings
from annotation.work.models import Assignment
from annotation.work.rejecting import set_rejected
from nlu import relabelling
from tests.annotation.changes.conftest import cut_short, records, said
from tests.samples import utterance


class Counting(Operation):
    name, caption, lane = "test-counting", "Counting", "test"

    def passes(self):
        return [Pass(lambda: ids(self.stored), self.count)]

    def retreat(self):
        return [Pass(lambda: self.change.kept.values_list("item", flat=True), self.restore)]

    def count(self, pks):
        items = list(Item.objects.filter(pk__in=pks))
        self.keep({item.pk: {"meta": item.meta} for item in items})
        for item in items:
            if item.key == self.params.get("refuse"):
                raise Problem("This import is already undone.")
            Item.objects.filter(pk=item.pk).update(meta={"visits": (item.meta or {}).get("visits", 0) + 1})
        return len(items)

    def restore(self, pks):
        for kept in self.change.kept.filter(item__in=pks):
            Item.objects.filter(pk=kept.item_id).update(**kept.before)


def visits(project):
    return [meta and meta["visits"] for meta in project.items.order_by("pk").values_list("meta", flat=True)]


def test_a_small_change_is_recorded_and_made_once_the_lock_is_free(load, annotator):
    project = load(records(5))
    user = annotator(project, "r", "researcher").user
    with changing(project):
        start(project, Counting, {}, user)
        assert visits(project) == [None] * 5
    change = project.changes.get()
    assert visits(project) == [1] * 5
    assert (change.by, change.operation, change.count, change.fraction) == (user, "test-counting", 5, 1)
    assert change.created_at <= change.finished_at


def test_a_change_whose_request_fails_leaves_no_trace(load):
    project = load(records(1))
    with pytest.raises(ZeroDivisionError), changing(project):
        start(project, Counting, {}, None)
        raise ZeroDivisionError
    assert (project.changes.count(), visits(project)) == (0, [None])


def test_a_worker_goes_on_after_a_kill_and_visits_each_item_once(load, large, monkeypatch):
    project, sent = load(records(7)), []
    monkeypatch.setattr(running, "send_after_commit", lambda *message: sent.append(message))
    start(project, Counting, {}, None)
    assert cut_short(project, 2)
    assert visits(project) == [1] * 4 + [None] * 3
    assert project.changes.get().percent == 57

    project.changes.update(touched_at=timezone.now() + timedelta(seconds=1))
    wake_for_unattended()
    assert sent == [("finish-changes", "default", project.pk)]  # only the request's
    project.changes.update(touched_at=timezone.now() - timedelta(minutes=1))
    wake_for_unattended()
    assert len(sent) == 2
    finish_changes(project.pk)
    assert (visits(project), project.changes.get().count) == ([1] * 7, 7)


def test_a_process_that_was_taken_for_dead_repeats_nothing(load, large):
    project = load(records(7))
    start(project, Counting, {}, None)

    def watch(state):
        if state["fraction"]:
            project.changes.update(touched_at=None)
            settle(project)

    settle(project, Progress(watch))
    assert visits(project) == [1] * 7


def test_a_refused_change_turns_back_with_what_it_kept(load, large):
    project = load(records(7))
    start(project, Counting, {"refuse": "u5"}, None)
    assert cut_short(project, 3)
    settle(project)
    change = project.changes.get()
    assert (visits(project), change.kept.count()) == ([None] * 7, 4)
    assert change.finished_at and "already undone" in str(change.problem)


def test_a_refusal_that_two_processes_meet_is_no_error_of_the_second(load, large, monkeypatch):
    project = load(records(3))
    start(project, Counting, {"refuse": "u0"}, None)
    refresh = Change.refresh_from_db

    def overtaken(change, **named):
        monkeypatch.setattr(Change, "refresh_from_db", refresh)
        settle(project)
        refresh(change, **named)

    monkeypatch.setattr(Change, "refresh_from_db", overtaken)
    settle(project)
    assert project.changes.get().problem and not Change.objects.under_way()


def test_a_small_change_does_not_wait_for_a_large_one_of_another_sort(load, monkeypatch):
    project = load(records(5))
    monkeypatch.setattr("annotation.changes.starting.SMALL", 3)
    start(project, Counting, {}, None)
    choosing.withdraw_alone(project, project.items.filter(key="u0"))
    assert visits(project) == [None] * 4


def sizes_of(keys, seconds_for, monkeypatch):
    clock, sizes = [0.0], []
    monkeypatch.setattr(pace.time, "perf_counter", lambda: clock[0])
    paced = Pace(keys)
    while not paced.is_over:
        with paced.batch() as batch:
            clock[0] += seconds_for(batch)
        sizes.append(len(batch))
    return sizes


def test_batches_size_themselves_by_time(monkeypatch):
    quick = sizes_of(range(5000), lambda batch: len(batch) / 100_000, monkeypatch)
    assert quick[:7] == [20, 40, 80, 160, 320, 500, 500]
    slower = sizes_of(range(3000), lambda batch: len(batch) / (4000 if batch[0] < 999 else 400), monkeypatch)
    assert max(slower) in (239, 240) and slower[-2] in (23, 24)
    with_overhead = sizes_of(range(3000), lambda batch: 0.07 + len(batch) / 4000, monkeypatch)
    assert min(with_overhead[3:-1]) > 100


def test_a_heavy_item_among_light_ones_gets_a_batch_of_its_own(load, monkeypatch):
    weights = dict.fromkeys(range(1000), 1) | {700: 900, 701: 900}
    sizes = sizes_of(weights, lambda batch: sum(map(weights.get, batch)) / 5000, monkeypatch)
    assert sizes.count(1) == 2

    crowded = utterance("crowded", annotations=[said(f"p{number}") for number in range(40)])
    project = load([utterance("plain"), crowded, utterance("long", "あ" * 900)])
    assert [weight for _, weight in sorted(weighed(project.items.all()).items())] == [4, 41, 13]


def set_overlap(project, overlap):
    project.overlap = overlap
    save_settings(project)


def split_again(project):
    project.dev_share, project.test_share = 40, 40
    save_settings(project)
    deal_again(project)


def undo_import(project):
    newest = Assignment.objects.latest("pk").pk
    start(project, Undoing, {"origin": project.imports.latest("pk").pk, "newest_seat": newest}, None)


OPERATIONS = {
    "overlap": lambda project: set_overlap(project, 5),
    "reject": lambda project: set_rejected(project.members.get(name="a"), True),
    "rename": lambda project: relabelling.update(project.intents.get(name="Weather"), "Sky"),
    "merge": lambda project: relabelling.merge(*project.intents.order_by("-name")),
    "split": split_again,
    "mask": lambda project: choosing.mask(project, project.items.all()),
    "withdraw": lambda project: choosing.withdraw(project, project.items.exclude(key="u0")),
    "undo": undo_import,
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_killed_after_every_batch_ends_as_one_that_ran_through(name, load, export, request):
    def prepared(slug):
        load([utterance("first", intent="Route", slots=[])], slug=slug)
        phones = [utterance(f"t{number}", f"03-1234-567{number}へ") for number in range(3)]
        return load([*records(5, "a", "b", "c"), *phones], slug=slug)

    def state(project):
        seats = project.assignments.values_list("item__key", "state")
        return export(slug=project.slug), sorted(seats), project.kind.label_set(project)

    whole, killed = prepared("whole"), prepared("killed")
    before = state(whole)
    OPERATIONS[name](whole)
    request.getfixturevalue("large")
    OPERATIONS[name](killed)
    kills = 0
    while cut_short(killed, 1):
        kills += 1
    assert kills > 1
    assert state(killed) == state(whole) != before
    assert (
        len(
            {tuple(each.changes.values_list("operation", "count").order_by("pk")) for each in (whole, killed)}
        )
        == 1
    )


def test_a_command_waits_for_its_change(load, large, command):
    project = load(records(5))
    command("project", "p", "--set", "overlap=4")
    assert not Change.objects.under_way()
    assert project.assignments.filter(state="open").count() == 20


def test_a_researcher_sees_the_progress_on_every_page(load, large, browser_of):
    project = load(records(4))
    researcher, reviewer = browser_of(project), browser_of(project, "reviewer")
    set_overlap(project, 4)
    cut_short(project, 1)
    shown = researcher.get("/p/p/items/").text
    assert "Applying the settings" in shown and 'value="50"' in shown
    assert "Applying the settings" not in reviewer.get("/p/p/items/").text
    settle(project)
    assert "Applying the settings" not in researcher.get("/p/p/items/").text
