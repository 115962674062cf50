"""A page, the API and a command log the same, since only the services write the log."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from annotation.accounts.models import User
from annotation.audit.models import Action, AuditEntry
from annotation.datasets.undoing import UNDO_TASK
from annotation.files.sources import Source
from annotation.inference.bundles import MODEL_FILES
from annotation.jobs.attempts import Progress
from annotation.jobs.models import Job
from annotation.operations import deleting, tables
from annotation.training.vectors import add_vectors
from tests.samples import labelled_utterances, utterance, with_splits
from tests.stored_runs import right, stored_run
from tests.working import do_job

# The action, then the request to the page and to the API, and the command. None: that way does not offer it.
WAYS = {
    "export": (Action.EXPORT, "get p/p/data/download/{export}/", "get exports/{export}/file/", "export p"),
    "bundle": (
        Action.EXPORT,
        "get p/p/runs/{first}/bundle/",
        "get runs/{first}/bundle/",
        "bundle p --run {first} --output {folder}/a.zip",
    ),
    "pay sheet": (
        Action.EXPORT,
        "get p/p/campaigns/{campaign}/pay.csv",
        "get campaigns/{campaign}/pay/",
        None,
    ),
    "undo": (
        Action.UNDO_IMPORT,
        "post p/p/data/imports/{origin}/undo/",
        "delete imports/{origin}/",
        "imports p --undo {origin}",
    ),
    "reject": (Action.REJECT, "post p/p/people/{ken}/reject/", "put members/{ken}/rejection/", None),
    "count": (
        Action.COUNT_AGAIN,
        "post p/p/people/{mai}/reject/ undo=1",
        "delete members/{mai}/rejection/",
        None,
    ),
    "promote": (
        Action.PROMOTE,
        "post p/p/runs/{first}/promote/ replacing={second}",
        "post promotions/ run={first}",
        "promote p {first}",
    ),
    "roll back": (
        Action.ROLL_BACK,
        "post p/p/live/roll-back/ replacing={second}",
        "post promotions/roll-back/",
        "promote p --roll-back",
    ),
    "delete run": (
        Action.DELETE,
        "post p/p/runs/{first}/delete/",
        "delete runs/{first}/",
        "runs p --delete {first}",
    ),
    "threshold": (
        Action.SET_THRESHOLD,
        "post p/p/runs/{first}/threshold/ threshold=1",
        "put runs/{first}/threshold/ threshold=1",
        "threshold p 1 --run {first}",
    ),
    "delete vectors": (
        Action.DELETE_VECTORS,
        "post p/p/vectors/{vectors}/delete/",
        "delete vectors/{vectors}/",
        "vectors delete v --project p",
    ),
    "delete": (Action.DELETE, "post p/p/delete/", "delete /projects/p/", "project p --delete"),
    "restore": (
        Action.RESTORE,
        "post deleted/{gone}/ restore=1",
        "post /deleted/{gone}/restore/",
        "project gone --restore",
    ),
    "purge": (
        Action.PURGE,
        "post deleted/{gone}/ slug=gone",
        "post /deleted/{gone}/purge/ slug=gone",
        "project gone --purge",
    ),
    "anonymise": (
        Action.ANONYMISE,
        "post p/p/anonymise/ member={ken} sure=on",
        "post members/{ken}/anonymise/",
        "project p --anonymise ken",
    ),
    "reset": (Action.RESET_PASSWORD, "post accounts/ reset={account}", None, "user reset ken"),
}


@pytest.fixture
def project(load):
    return load(with_splits(labelled_utterances(30)))


@pytest.fixture
def numbers(project, load, annotator, own_files, tmp_path):
    first, second = runs = [stored_run(project, right) for _ in range(2)]
    for run in runs:
        for name in MODEL_FILES:
            default_storage.save(
                f"{run.folder}/model/{name}", ContentFile(b'{"config": {"intents": [], "slots": []}}')
            )
        project.promotions.create(run=run, fallback=project.promotions.first())
    (tmp_path / "v.txt").write_text("a 1 0\n")
    ken, mai = (annotator(project, name).member for name in ("ken", "mai"))
    project.members.filter(pk=mai.pk).update(rejected=True, active=False)
    load([utterance("late")])
    deleting.delete(gone := load([utterance()], slug="gone"), None)
    rows = {
        "export": project.exports.create(format="native", split="", method="plain"),
        "campaign": project.campaigns.create(name="c", rate=1, budget=9, last_day="2030-01-01"),
        "origin": project.imports.latest("pk"),
        "vectors": add_vectors("v", Source.at(tmp_path / "v.txt"), 10, Progress(), project),
        **{"first": first, "second": second, "ken": ken, "mai": mai, "account": ken.user, "gone": gone},
    }
    return {name: row.pk for name, row in rows.items()} | {"folder": tmp_path}


def logged_by(act):
    """What it adds to the log. The database is then put back, for the next way to find it the same."""
    with transaction.atomic():
        AuditEntry.objects.all().delete()
        act()
        for job in Job.objects.filter(task=UNDO_TASK.name):
            do_job(job.pk)
        rows = list(AuditEntry.objects.values_list("user__username", "action", "project_slug", "detail"))
        transaction.set_rollback(True)
    return [(*row[:3], re.sub("anonymous-.*", "anonymous", row[3])) for row in rows]


def send(client, request, prefix, **more):
    method, path, *pairs = request.split()
    values = {
        name: int(value) if value.isdigit() else value for name, value in (each.split("=") for each in pairs)
    }
    reply = getattr(client, method)(prefix(path) + path, values, **more if method != "get" else {})
    assert reply.status_code < 400, reply.content


@pytest.mark.parametrize("name", WAYS)
def test_every_way_logs_the_same_once(name, project, numbers, annotator, browser_of, command):
    action, *ways = WAYS[name]
    page, api, line = (way and way.format(**numbers) for way in ways)
    browser, script = browser_of(project, name="rin"), annotator(project, "rin", "researcher").client
    User.objects.filter(username="rin").update(is_superuser=True)

    [(user, *entry)] = logged_by(lambda: send(browser, page, lambda path: "/"))
    assert (user, entry[0]) == ("rin", action)
    if api:
        under = lambda path: "/api/v1" if path.startswith("/") else "/api/v1/projects/p/"  # noqa: E731
        assert logged_by(lambda: send(script, api, under, content_type="application/json")) == [
            ("rin", *entry)
        ]
    if line:
        assert logged_by(lambda: command(*line.split())) == [(None, *entry)]


def test_a_backup_and_its_restoring_are_logged(transactional_db, load, command, own_files, tmp_path):
    load([utterance()])
    command("backup", tmp_path / "a.zip")
    (tmp_path / "kept").mkdir()
    made = json.loads(command("backup", tmp_path / "kept", "--keep", 1, "--json"))
    assert AuditEntry.objects.latest("pk").detail == Path(made["file"]).name
    command("flush", "--no-input")
    command("restore", made["file"])
    assert list(AuditEntry.objects.order_by("pk").values_list("action", "detail")) == [
        (Action.BACK_UP, "a.zip"),
        (Action.RESTORE_BACKUP, made["made_at"]),
    ]


def test_every_action_is_tried():
    """A backup's are tried above, and a judge's with the judges."""
    others = {Action.BACK_UP, Action.RESTORE_BACKUP, Action.SEND_TO_JUDGE, Action.DELETE_JUDGE}
    assert {action for action, *_ in WAYS.values()} == set(Action) - others


def test_no_view_or_command_writes_the_log():
    root = Path(__file__).parents[3]
    above = [
        path
        for room in ("web", "api", "cli", "forms", "results")
        for path in (root / "annotation" / room).rglob("*.py")
    ]
    assert above
    assert [path.name for path in above if "audit.log" in path.read_text()] == []


def test_entries_outlive_the_move_of_their_table(transactional_db):
    known = tables.known_migrations()
    before = {each for each in known if each[0] != "audit" and each != ("operations", "0003_audit_log_moves")}
    tables.rebuild_at(before)
    try:
        old = MigrationExecutor(connection).loader.project_state(sorted(before)).apps.get_model
        user = old("accounts", "User").objects.create(username="rin")
        project = old("projects", "Project").objects.create(slug="p", kind_name="nlu")
        entries = old("operations", "AuditEntry").objects
        entries.create(pk=7, user=user, action="export", project=project, project_slug="p", detail="p.jsonl")
        entries.update(created_at=(then := datetime(2020, 1, 2, tzinfo=UTC)))
    finally:
        tables.migrate_to(known)
    kept = AuditEntry.objects.values_list(
        "pk", "user__username", "action", "project__slug", "detail", "created_at"
    )
    assert list(kept) == [(7, "rin", Action.EXPORT, "p", "p.jsonl", then)]
