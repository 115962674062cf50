"""The choices of 0.2.0, which were about items."""

import shutil
import sqlite3
from contextlib import closing
from importlib import import_module
from json import dumps
from pathlib import Path

from django.apps import apps

from annotation.changes.operations import ids
from annotation.privacy import choosing
from annotation.privacy.models import Choice
from annotation.projects.models import Item
from annotation.work.models import SeatState
from annotation.work.withholding import set_withdrawn
from tests.installation import Installation
from tests.samples import utterance

# The text, the state and the masked text that 0.2.0 stored, and the text and the state afterwards.
ITEMS = {
    "held-now": ("山田花子です", "clean", None, "山田花子です", "suspect"),
    "masked": ("03-1234-5678 7時に", "masked", "●" * 14 + "時に", "●" * 12 + " 7時に", "masked"),
    "same": ("0312345678へ", "suspect", None, "●" * 10 + "へ", "masked"),
    "found-no-more": ("00123456789へ", "masked", "●" * 11 + "へ", "●" * 11 + "へ", "masked"),
    "allowed": ("@shop_01 へ", "allowed", None, "@shop_01 へ", "allowed"),
    "unseen": ("@shop_01 か090/0000/1234", "allowed", None, "@shop_01 か090/0000/1234", "suspect"),
    "withdrawn": ("06-0000-1111へ", "suspect", None, "●" * 12 + "へ", "left_out"),
    "its-next": ("06-0000-1111です", "suspect", None, "●" * 12 + "です", "left_out"),
    "other-reason": ("札幌の天気", "clean", None, "札幌の天気", "clean"),
    "0312345678-1": ("仙台の天気", "clean", None, "仙台の天気", "masked"),
}


def test_masks_allowances_and_withdrawals_become_choices(load, annotator, export, monkeypatch):
    made = Choice.__init__  # the migration fills a column that has gone since
    monkeypatch.setattr(Choice, "__init__", lambda *row, is_applied=None, **fields: made(*row, **fields))
    project = load([utterance(key, text) for key, (text, *_) in ITEMS.items()], "--overlap", 1)
    lease = annotator(project, "a").work()["assignment"]
    project.sightings.all().delete()
    for key, (text, state, masked, *_) in ITEMS.items():
        stored = {"content": {"text": masked}, "unmasked": {"text": text}} if masked else {}
        project.items.filter(key=key).update(privacy=state, **stored)
    set_withdrawn(project, list(ids(project.items.filter(key__in=["withdrawn", "other-reason"]))), True)

    import_module("annotation.privacy.migrations.0002_choices_by_detail").carry_over(apps, None)

    now = {item.key: (item.content["text"], item.privacy) for item in Item.objects.all()}
    assert now == {key: row[3:] for key, row in ITEMS.items()}
    assert project.assignments.get(pk=lease).state == SeatState.EXPIRED
    seated = project.assignments.filter(state=SeatState.OPEN).values_list("item__key", flat=True)
    assert sorted(seated) == sorted(ITEMS.keys() - {"withdrawn", "its-next", "other-reason"})
    assert export()[-1]["id"].startswith("anon-")

    choosing.choose(project, project.choices.all(), choosing.UNDECIDED)
    kept = {key: row[0] for key, row in ITEMS.items() if key != "other-reason"}
    assert {each["id"]: each["text"] for each in export()} == kept


def test_a_released_installation_with_a_mask_opens(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[2] / "stored" / "0.2.0.tar.xz", tmp_path)
    [file] = [each for each in tmp_path.rglob("*.sqlite3") if "broker" not in each.name]
    with closing(sqlite3.connect(file)) as database, database:
        chosen = "SELECT id FROM projects_item WHERE content LIKE '{\"text\"%' ORDER BY id LIMIT 2"
        (first,), (second,) = database.execute(chosen)
        change = "UPDATE projects_item SET content = ?, unmasked = ?, privacy = ? WHERE id = ?"
        masked, plain = (dumps({"text": f"{start}で待っています"}) for start in ("●" * 12, "LINE: hana_0"))
        database.execute(change, [masked, plain, "masked", first])
        database.execute(change, [dumps({"text": "hana_0で検索してください"}), None, "clean", second])
    texts = [each["text"] for each in Installation(tmp_path).export("nlu")[:2]]
    assert texts == ["LINE: ●●●●●●で待っています", "●●●●●●で検索してください"]
