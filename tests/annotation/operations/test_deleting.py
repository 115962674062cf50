"""Deleting, restoring and purging a project, and anonymising a member."""

import json
from datetime import date

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.test import Client

from annotation.audit.log import log_action
from annotation.audit.models import Action, AuditEntry
from annotation.crowd import entering
from annotation.datasets import uploads
from annotation.datasets.downloads import request_export
from annotation.datasets.exporting import PLAIN
from annotation.evaluation import pins, thresholds
from annotation.evaluation.experiments import queue_run
from annotation.files.sources import Source
from annotation.jobs import storage
from annotation.jobs.attempts import Progress
from annotation.operations import tables
from annotation.projects.members import invite
from annotation.quality.statistics import request_statistics
from annotation.training.recipes import Recipe
from annotation.training.snapshots import freeze
from annotation.training.vectors import add_vectors
from nlu.dictionaries import reading, storing
from tests.samples import labelled_utterances, utterance
from tests.working import do_job

ANSWER = {"intent": "Weather", "slots": []}


@pytest.fixture
def project(load):
    imported = utterance("seen", annotations=[{"annotator": "from-a-file", **ANSWER}])
    return load([imported, utterance("open"), *labelled_utterances(30)], "--split", "train")


@pytest.fixture
def campaign(project):
    return project.campaigns.create(name="c", is_open=True, rate=1, budget=99, last_day=date(9999, 1, 1))


def everything():
    every_table = tables.tables_at(tables.applied_migrations()).values()
    return b"".join(line for table in every_table for line in tables.read_rows(table)).decode()


def test_a_deleted_project_is_gone_until_it_is_restored(project, annotator, browser_of, command, export):
    person, client, suspended = annotator(project, "a"), browser_of(project), annotator(project, "b")
    client.post(f"/p/p/people/{suspended.member.pk}/suspend/")
    work = person.answer(person.work(), ANSWER).json()["next"]
    before, link = export(), f"/join/{invite(project, 'annotator', 1)}/"
    run = queue_run(project, Recipe("fast"))
    command("user", "add", "boss", "--admin")
    boss = browser_of(None, name="boss")

    client.post("/p/p/delete/")
    project.refresh_from_db()
    for visitor in (client, boss):
        assert [visitor.get(f"/p/{slug}/").status_code for slug in ("p", project.slug)] == [404, 404]
        assert 'href="/p/' not in visitor.get("/").text
    assert person.post("projects/p/work/").status_code == person.answer(work, ANSWER).status_code == 404
    assert Client().get(link).status_code == 404
    assert project.jobs.get(run=run).state == "cancelled"
    with pytest.raises(CommandError, match="There are: —"):
        export()

    address = f"/deleted/{project.pk}/"
    assert browser_of(None, name="a").post(address, {"restore": ""}).status_code == 404
    assert client.post(address, {"restore": ""}).url == "/p/p/"
    assert export() == before
    assert person.answer(work, ANSWER).status_code == 200
    assert suspended.post("projects/p/work/").status_code == 404


def test_a_new_project_may_take_the_name(project, load, command, export):
    command("project", "p", "--delete")
    load([utterance("new")])
    assert json.loads(command("project", "p", "--restore", "--json")) == {"restored": "p-2"}
    assert (len(export()), len(export(slug="p-2"))) == (1, 32)


def test_a_purge_leaves_no_row_and_no_file(project, campaign, load, annotator, browser_of, command, tmp_path):
    others = set(storage.stored_under(""))
    person, client = annotator(project, "a"), browser_of(project)
    work = person.work()
    person.answer(work, ANSWER)
    person.post(f"assignments/{work['assignment']}/flag/", {"comment": "odd"})
    entering.enter(campaign, None, "id-on-the-platform", 1, "192.0.2.1")
    (tmp_path / "v.txt").write_text("猫 1 0\n")
    add_vectors("v", Source.at(tmp_path / "v.txt"), 10, Progress(), project)
    run = queue_run(project, Recipe("fast", study=project.studies.create()))
    run.snapshot, run.vectors = freeze(project, tmp_path / "snapshot", Progress()), project.vectors.get()
    run.folder, run.checkpoint = storage.new_name("runs"), storage.new_name("checkpoints")
    run.save()
    for folder in (run.folder, run.checkpoint):
        default_storage.save(f"{folder}/model/weights", ContentFile(b"1"))
    project.promotions.create(run=run, fallback=project.promotions.create(run=run))
    storing.add(project, storing.FROM_TRAIN, reading.from_train(project))
    pins.pin_item(project.items.get(key="u3")).predictions.create(run=run, value={}, was_trained_on=True)
    thresholds.choose(run, 0.3, None)
    uploads.receive(project, [ContentFile(b"{}", "a.jsonl")])
    do_job(request_export(project, "xlsx", "", PLAIN).job.pk)
    assert project.exports.get().stored
    project.items.filter(key="u2").update(origin=project.imports.create())  # of an import that died
    project.items.filter(key="u1").update(withdrawn=True)

    with pytest.raises(CommandError, match="no deleted project"):
        command("project", "p", "--purge")
    command("project", "p", "--delete")
    address = f"/deleted/{project.pk}/"
    assert "not its short name" in client.post(address, {"slug": "q"}).text
    client.post(address, {"slug": "p"})
    with pytest.raises(CommandError, match="being purged"):
        command("project", "p", "--restore")
    assert "Queued" in client.get(address).text
    do_job(project.jobs.get(task="purge").pk)

    left = {model._meta.app_label for model in apps.get_models() if model._base_manager.exists()}
    assert left == {"accounts", "auth", "audit", "contenttypes", "sessions"}
    assert set(storage.stored_under("")) == others
    assert list(
        AuditEntry.objects.order_by("pk").values_list("user__username", "action", "project_slug")
    ) == [
        (None, "set threshold", "p"),
        (None, "delete", "p"),
        ("researcher", "purge", "p"),
    ]
    load([utterance()])
    for step in ("--delete", "--purge"):
        command("project", "p", step)
    assert not type(project).objects.exists()


@pytest.mark.parametrize("name", ["hanako", "from-a-file"])
def test_an_anonymised_member_leaves_their_labels_and_no_name(project, annotator, command, export, name):
    person = annotator(project, "hanako")
    person.answer(person.work(), ANSWER)
    request_statistics(project)
    do_job(project.jobs.get(task="statistics").pk)
    before = export()

    new_name = json.loads(command("project", "p", "--anonymise", name, "--json"))["name"]
    assert name not in everything()
    for old, new in zip(before, export(), strict=True):
        renamed = json.loads(json.dumps(old).replace(name, new_name))
        assert sorted(new.pop("annotations", []), key=str) == sorted(renamed.pop("annotations", []), key=str)
        assert new == renamed
    assert person.post("projects/p/work/").status_code == (401 if name == "hanako" else 200)


def test_anonymising_a_number_leaves_the_log_about_others_alone(load, command):
    project = load([utterance(annotations=[{"annotator": "3", "intent": "A"}])])
    log_action(None, Action.REJECT, project, "member 3")
    command("project", "p", "--anonymise", "3")
    assert project.audit_entries.get(action="reject").detail == "member 3"


def test_an_account_that_is_used_elsewhere_stays_its_owners(project, load, annotator, browser_of):
    here, there = annotator(project, "hanako"), annotator(load([utterance()], slug="q"), "hanako")
    client = browser_of(project)
    assert client.post("/p/p/anonymise/", {"member": there.member.pk, "sure": "on"}).status_code == 200
    assert client.post("/p/p/anonymise/", {"member": here.member.pk}).status_code == 200
    assert client.post("/p/p/anonymise/", {"member": here.member.pk, "sure": "on"}).status_code == 302
    assert [each.project.slug for each in here.user.memberships.all()] == ["q"]
    assert there.work()["assignment"]


def test_a_crowd_worker_loses_their_platform_id_and_their_code(project, campaign, command):
    gone, kept = (entering.enter(campaign, None, name, 1, "192.0.2.1") for name in ("id-gone", "id-kept"))
    campaign.collected = [["a nickname", gone.own_code.lower()], ["ID-GONE", "?"], ["id-kept", kept.own_code]]
    campaign.save(update_fields=["collected"])
    token = entering.return_token(gone.worker)
    command("project", "p", "--anonymise", gone.worker.member.name)
    rows = everything().lower()
    assert [text for text in ("id-gone", gone.own_code.lower(), "a nickname") if text in rows] == []
    assert rows.count("id-kept") == 3  # the worker, their part in the campaign, and the list
    assert entering.worker_of(token) is None
