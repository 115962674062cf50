import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection

from annotation.crowd import entering
from annotation.evaluation import pins
from annotation.jobs import storage
from annotation.operations import tables
from annotation.operations.backups import MANIFEST
from annotation.operations.discarding import delete_run
from annotation.projects.models import Item
from annotation.work.models import Answer
from nlu.dictionaries import reading, storing
from tests.installation import Installation
from tests.samples import labelled_contexts, labelled_utterances, utterance, with_splits
from tests.stored_runs import right, stored_run

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("own_files")]

ANSWER = {"intent": "Weather", "slots": []}


@pytest.fixture
def person(load, annotator):
    """In an installation with something of every type of column."""
    load(labelled_contexts(3), slug="ranking")
    meta = {"big": 2**60, "small": 1e-7, "text": "𠮷\r\n\u2028\\'%s", "none": None}
    project = load([*(utterance(f"a{n}", f"天気{n}", meta=meta) for n in range(3)), *labelled_utterances(4)])
    project.items.filter(key="u1").update(withdrawn=True)
    storing.add(project, storing.FROM_TRAIN, [reading.Listed("city", "京都", "KYO", item=2**40)])
    pins.pin_item(project.items.get(key="u2"))
    pins.pin_record(project, {"text": "ぬぽぺ"}, expects_unsure=True)
    campaign = project.campaigns.create(
        name="c", is_open=True, rate=Decimal("0.1234"), budget=99, last_day=date(9999, 1, 1)
    )
    entering.enter(campaign, None, "id-on-the-platform", 1, "192.0.2.1")
    default_storage.save("runs/r/model/重み", ContentFile(bytes(range(256))))
    person = annotator(project, "a")
    assert person.answer(person.work(), ANSWER).status_code == 200
    return person


def contents():
    """Read through today's models, and not by the code under test."""
    ours = [model for model in apps.get_models() if not model.__module__.startswith(("django", "axes"))]
    rows = {model: list(model._base_manager.order_by("pk").values()) for model in ours}
    del rows[apps.get_model("audit.AuditEntry")]  # it gains the backup and the restoring
    return rows, {name: default_storage.open(name).read() for name in storage.stored_under("")}


@pytest.fixture
def empty_it(own_files):
    def empty():
        call_command("flush", interactive=False)
        shutil.rmtree(own_files)

    return empty


def test_everything_comes_back_by_way_of_the_other_database(
    person, command, empty_it, tmp_path, request, settings
):
    before = contents()
    command("backup", tmp_path / "there.zip")
    assert (tmp_path / "there.zip").stat().st_mode & 0o077 == 0
    other = Installation(tmp_path)
    if connection.vendor == "sqlite":
        other.environment |= request.getfixturevalue("on_servers")
    other.run("restore", "there.zip")
    other.run("backup", "back.zip")
    assert (tmp_path / "home/secret-key").read_text() == settings.SECRET_KEY

    empty_it()
    command("restore", tmp_path / "back.zip")
    assert contents() == before
    assert Item.objects.filter(withdrawn=True).count() == 1
    assert person.answer(person.work(), ANSWER).status_code == 200  # new rows get new ids


def test_an_answer_during_a_backup_neither_waits_nor_is_half_in_it(
    person, command, empty_it, tmp_path, monkeypatch
):
    work, read_rows = person.work(), tables.read_rows
    before = contents()

    def answer():
        try:
            return person.answer(work, ANSWER).status_code
        finally:
            connection.close()

    def read_beside_an_annotator(table):
        yield from read_rows(table)
        if table._meta.model_name == "user":
            assert ThreadPoolExecutor().submit(answer).result(timeout=60) == 200

    monkeypatch.setattr(tables, "read_rows", read_beside_an_annotator)
    command("backup", tmp_path / "a.zip")
    assert Answer.objects.filter(assignment=work["assignment"]).exists()
    empty_it()
    command("restore", tmp_path / "a.zip")
    assert contents() == before


def altered(path, name, change):
    with ZipFile(path) as original, ZipFile(path.with_name("altered.zip"), "w") as copy:
        for member in original.namelist():
            copy.writestr(member, change(original.read(member)) if member == name else original.read(member))
    return path.with_name("altered.zip").read_bytes()


def test_a_refused_backup_changes_nothing(person, command, empty_it, tmp_path):
    good, bad = tmp_path / "a.zip", tmp_path / "bad.zip"
    command("backup", good)
    with pytest.raises(CommandError, match="not empty"):
        command("restore", good)
    empty_it()
    empty, whole = contents(), good.read_bytes()

    def from_the_future(text):
        return json.dumps(json.loads(text) | {"migrations": [["work", "9999_later"]]})

    for data, cause in [
        (b"{}", "not a whole backup"),
        (whole[: len(whole) // 2], "not a whole backup"),
        (whole.replace(bytes(range(256)), bytes(256)), "not a whole backup.*CRC"),
        (altered(good, "tables/work.answer.jsonl", lambda text: text[:-9]), "not a whole backup"),
        (altered(good, "tables/projects.item.jsonl", lambda text: b""), "refuses the backup's rows"),
        (altered(good, MANIFEST, from_the_future), "newer version"),
    ]:
        bad.write_bytes(data)
        with pytest.raises(CommandError, match=f"bad.zip: .*{cause}"):
            command("restore", bad)
        assert contents() == empty


def test_a_backup_replaces_only_a_backup(person, command, tmp_path, own_files):
    (tmp_path / "notes").write_text("mine")
    for path, cause in [
        (tmp_path / "notes", "Something other"),
        (tmp_path, "Something other"),
        (own_files / "a.zip", "among the files"),
        (tmp_path / "nowhere/a.zip", "cannot be written"),
    ]:
        with pytest.raises(CommandError, match=cause):
            command("backup", path)
    counts = [json.loads(command("backup", tmp_path / "a.zip", "--json"))["files"] for _ in range(2)]
    assert (counts, list(tmp_path.glob(".*"))) == ([1, 1], [])


def test_an_installation_that_lacks_its_files_or_rows_replaces_no_backup(load, command, tmp_path, own_files):
    run = stored_run(load(with_splits(labelled_utterances(30))), right)
    command("backup", tmp_path / "a.zip")
    whole = (tmp_path / "a.zip").read_bytes()
    for lose, cause in [
        (lambda: shutil.rmtree(own_files), f"are missing.*#{run.pk}"),
        (lambda: call_command("flush", interactive=False), "is empty"),
        (lambda: load([utterance()]), "of another installation"),
    ]:
        lose()
        with pytest.raises(CommandError, match=f"{cause}.*Check MARUBATSU_HOME"):
            command("backup", tmp_path / "a.zip")
    assert (tmp_path / "a.zip").read_bytes() == whole


def test_the_answers_can_still_be_saved_when_the_files_are_lost(load, command, tmp_path, own_files):
    run = stored_run(load(with_splits(labelled_utterances(30))), right)
    shutil.rmtree(own_files)
    for _ in range(2):
        assert json.loads(command("backup", tmp_path / "a.zip", "--json"))["missing"] == [f"#{run.pk}"]


def test_a_run_deleted_during_a_backup_is_not_half_in_it_and_its_number_never_returns(
    load, command, empty_it, tmp_path, monkeypatch
):
    project = load(with_splits(labelled_utterances(30)))
    kept, deleted = stored_run(project, right), stored_run(project, right)
    stored_under = storage.stored_under

    def delete_then_list(name):
        delete_run(deleted, None)
        return stored_under(name)

    with monkeypatch.context() as patch:
        patch.setattr(storage, "stored_under", delete_then_list)
        assert json.loads(command("backup", tmp_path / "a.zip", "--json"))["missing"] == []
    other = Installation(tmp_path)
    other.run("restore", "a.zip")
    assert [run["id"] for run in json.loads(other.run("runs", "p", "--json"))] == [kept.pk]
    other.run("backup", "b.zip")
    empty_it()
    command("restore", tmp_path / "b.zip")
    assert stored_run(project, right).pk > deleted.pk
    assert json.loads(ZipFile(tmp_path / "b.zip").read(MANIFEST))["ids"]["training_run"] == deleted.pk
