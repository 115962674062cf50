"""What each version stored still opens. `make.py` made each archive with that version."""

import json
import shutil
import uuid
from decimal import Decimal
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.test import Client

from annotation.crowd import paying
from annotation.crowd.models import Campaign
from tests.installation import Installation
from tests.samples import write


@pytest.fixture(params=["0.1.0", "0.2.0", "0.3.0", "0.4.0"])
def released(tmp_path, request):
    shutil.unpack_archive(Path(__file__).with_name(f"{request.param}.tar.xz"), tmp_path)
    installation = Installation(tmp_path)
    installation.expected = json.loads((tmp_path / "expected.json").read_text())
    return installation


def close_to(expected):
    if isinstance(expected, dict):
        return {name: close_to(value) for name, value in expected.items()}
    if isinstance(expected, list):
        return list(map(close_to, expected))
    return pytest.approx(expected, abs=1e-3) if isinstance(expected, float) else expected


def test_it_migrates_in_place_and_its_models_predict_as_they_did(released):
    assert {slug: released.export(slug) for slug in ("nlu", "ranking")} == released.expected["exports"]
    for run in released.expected["runs"]:
        asked = write(released.folder / "a.jsonl", run["records"])
        lines = released.run("predict", run["project"], asked, "--run", run["run"]).splitlines()
        for now, then in zip(map(json.loads, lines), run["predictions"], strict=True):
            assert {name: now[name] for name in then} == close_to(then)
            assert now.get("unsure") == then.get("unsure")


@pytest.fixture
def restored(released, command, own_files, transactional_db):
    # `shell` does not migrate first, as our own commands do.
    imports = "from annotation.operations.backups import *"
    saving = "with open('old.zip', 'wb') as file: write_archive(file, dict, Progress())"
    released.run("shell", "--no-imports", "-c", f"{imports}\n{saving}")
    command("restore", released.folder / "old.zip")
    return released


def test_a_backup_in_its_shape_is_migrated_as_it_is_restored(restored, command, export, browser_of):
    expected = restored.expected
    assert {slug: export(slug=slug) for slug in ("nlu", "ranking")} == expected["exports"]
    assert default_storage.listdir("runs")[0]
    for run in expected["runs"]:
        metrics = json.loads(command("evaluate", run["project"], "--run", run["run"], "--json"))
        assert {name: metrics[name] for name in run["metrics"]} == close_to(run["metrics"])
    script = Client(headers={"Authorization": f"Token {expected['token']}"})
    assert script.post("/api/v1/projects/nlu/work/").json()["assignment"] == expected["held"]
    command("user", "add", "a", "--admin")
    client = browser_of(None, name="a")
    for run in expected["runs"]:
        slug = run["project"]
        for page in ("", f"runs/{run['run']}/", f"{slug}/dashboard/?run={run['run']}"):
            assert client.get(f"/p/{slug}/{page}").status_code == 200


@pytest.mark.parametrize("released", ["0.2.0", "0.4.0"], indirect=True)
def test_a_campaign_goes_on_paying_and_the_live_model_stays_live(restored, command):
    worker, campaign = restored.expected["worker"], Campaign.objects.get()
    assert campaign.spent == 5
    reply = Client(headers={"Authorization": f"Token {worker['token']}"}).post(
        f"/api/v1/assignments/{worker['held']}/answer/",
        {"request_id": str(uuid.uuid4()), "answer": {"intent": "Weather", "slots": []}},
        "application/json",
    )
    assert reply.json()["next"]["remaining"] == 0
    (account,) = paying.accounts_of(campaign).values()
    assert (account.items, account.votes, account.marks) == (3, 2, (2, 2))
    assert account.pay == campaign.spent == Decimal("7.5")
    assert json.loads(command("promote", "nlu", "--json"))["live"] == restored.expected["runs"][0]["run"]


@pytest.mark.parametrize("released", ["0.4.0"], indirect=True)
def test_a_leaderboard_keeps_its_figures_and_a_correction_can_still_be_undone(restored, command, export):
    board = json.loads(command("systems", "systems", "--judge", "j", "--json"))["systems"]
    for now, then in zip(board, restored.expected["systems"], strict=True):
        assert {name: now[name] for name in then} == close_to(then)
    (change,) = json.loads(command("changes", "nlu", "--json"))
    command("changes", "nlu", "--undo", change["id"])
    assert next(each["intent"] for each in export(slug="nlu") if each["id"] == "u20") == "Weather"
