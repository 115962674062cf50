"""Judges from files and runs, and what becomes of their judgments."""

import json

import pytest
from django.core.management import CommandError, call_command

from annotation.audit.models import AuditEntry
from annotation.jobs.attempts import Progress
from annotation.operations import deleting
from ranking.judges.models import Judge, Judgment, Taught
from ranking.judges.reading import all_said, taught_items
from tests.quick_runs import train  # noqa: F401
from tests.samples import context, labelled_contexts, utterance, votes, with_splits

LINES = [{"id": "c1", "grades": {"r0": "○", "r1": "x", "r2": None}}, {"id": "c2", "grades": {"r0": "T"}}]


@pytest.fixture
def project(load):
    return load([context("c1", [{"votes": votes("XXX")}, {}, {}]), context("c2", 2)])


def by_key(judge):
    return {
        item.key: {key: each.grade or each.score for key, each in said.items()}
        for item, said in all_said(judge)
        if said
    }


def test_judgments_are_stored_and_are_never_votes(project, judge_file, command, export):
    def state():
        seats = list(project.assignments.values_list("pk", "state"))
        return export(), command("stats", "p", "--json"), seats, project.members.count()

    before, report = state(), judge_file(LINES)
    assert [report[name] for name in ("replies", "judged", "unreadable", "waiting")] == [5, 3, 1, 1]
    assert by_key(Judge.objects.get()) == {"c1": {"r0": "O", "r1": "X", "r2": None}, "c2": {"r0": "T"}}
    assert state() == before


def test_an_export_says_model_labelled_and_reads_back(project, judge_file, exported):
    judge_file([{"id": "c1", "scores": {"r0": 0.0, "r1": -2.5}, "trained_on": True}])
    said = {"id": "c1", "scores": {"r0": 0.0, "r1": -2.5}, "source": "model-labelled", "trained_on": True}
    assert exported() == [said | {"judge": "j"}]
    judge_file(exported(), name="copy")
    assert exported("copy") == [said | {"judge": "copy"}]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"id": "c9", "grades": {"r0": "O"}}, "no item with the id “c9”"),
        ({"id": "c2", "grades": {"r7": "O"}}, "no candidate with the id “r7”"),
        ({"id": "c2", "grades": {"r1": "good"}}, "not one of O, T, X"),
        ({"id": "c2", "grades": {"r0": "O"}}, "An earlier line"),
        ({"id": "c2", "scores": {"r1": 1}}, "one or the other"),
        ({"id": "c2", "scores": {"r1": float("nan")}}, "finite"),
        ({"id": "c2"}, "needs “grades” or “scores”"),
    ],
)
def test_a_bad_line_is_named_and_changes_nothing(project, judge_file, exported, line, cause):
    judge_file([{"id": "c1", "grades": {"r0": "T"}}])
    before, jobs = exported(), project.jobs.count()
    with pytest.raises(CommandError, match=f"judged.jsonl line 3: .*{cause}"):
        judge_file([*LINES, line], "--replace")
    assert (exported(), project.jobs.count()) == (before, jobs)


def test_a_known_name_is_added_to_replaced_or_deleted(project, judge_file, command):
    judge_file(LINES)
    assert judge_file([{"id": "c2", "grades": {"r0": "O", "r1": "O"}}])["judged"] == 4
    assert by_key(Judge.objects.get())["c2"] == {"r0": "O", "r1": "O"}
    scores = [{"id": "c2", "scores": {"r0": 0.3}}]
    with pytest.raises(CommandError, match=r"both grades and scores.*--replace"):
        judge_file(scores)
    judge_file(scores, "--replace")
    assert by_key(Judge.objects.get()) == {"c2": {"r0": 0.3}}
    assert [(row["name"], row["judged"]) for row in json.loads(command("judges", "p", "--json"))] == [
        ("j", 1)
    ]
    assert json.loads(command("judges", "p", "--delete", "j", "--json")) == []
    assert not Judgment.objects.exists()
    assert AuditEntry.objects.filter(action="delete judge").count() == 2


def test_an_utterance_project_has_no_judges(load, judge_file):
    load([utterance()])
    with pytest.raises(CommandError, match="only a ranking project"):
        judge_file(LINES)


def test_judgments_leave_with_their_import_and_their_project(project, load, judge_file, command):
    load([context("late", 1)])
    judge_file([*LINES, {"id": "late", "grades": {"r0": "O"}, "trained_on": True}])
    command("imports", "p", "--undo", project.imports.latest("pk").pk)
    assert (Judgment.objects.count(), Taught.objects.count()) == (4, 0)
    deleting.delete(project, None)
    deleting.purge(deleting.begin_purge(project.deletion, None, foreground=True), Progress())
    assert not Judge.objects.exists() and not Judgment.objects.exists()


def test_a_copy_of_what_a_judge_was_taught_is_taught_too(load, judge_file):
    project = load([context("c1"), context("c1") | {"id": "copy"}, context("c2")])
    judge_file([{"id": "c1", "grades": {"r0": "O"}, "trained_on": True}])
    assert taught_items(Judge.objects.get()) == {item.pk for item in project.items.exclude(key="c2")}


def test_judges_come_back_from_a_backup(transactional_db, own_files, project, judge_file, exported, command):
    judge_file([LINES[0] | {"trained_on": True}, LINES[1]])
    before, path = exported(), own_files.with_name("backup.zip")
    command("backup", path)
    call_command("flush", interactive=False)
    command("restore", path)
    assert exported() == before and len(before) == 2


def test_a_run_scores_every_reply_and_names_what_it_learnt_from(load, train, command):  # noqa: F811
    project = load([*with_splits(labelled_contexts(30), test=5), context("unlabelled", split="train")])
    run = train("fast")
    assert json.loads(command("judge", "p", "own", "--run", run.pk, "--json"))["judged"] == 93
    command("runs", "p", "--delete", run.pk)
    judge = project.judges.get()
    learnt = project.items.filter(split="train").exclude(key="unlabelled")
    assert taught_items(judge) == set(learnt.values_list("pk", flat=True))
    polite, *others = by_key(judge)["c0"].values()
    assert polite > max(others)
    with pytest.raises(CommandError, match="no finished run"):
        command("judge", "p", "own", "--run", run.pk)
