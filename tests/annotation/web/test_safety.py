"""What protects an installation without anyone having asked for it."""

import errno
import io
import json
import logging
import sqlite3
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db import connection
from django.test import Client, RequestFactory
from django.urls import reverse
from django.utils import timezone

from annotation.accounts import attempts
from annotation.accounts.addresses import client_address
from annotation.accounts.users import ensure_user
from annotation.jobs.outages import outage
from annotation.work import labelling
from tests.installation import Installation
from tests.samples import utterance

PASSWORD = "a long enough password"


@pytest.mark.parametrize(
    ("proxies", "peer", "forwarded", "client"),
    [
        (0, "192.0.2.1", "198.51.100.9", "192.0.2.1"),
        (1, "127.0.0.1", "198.51.100.9, 192.0.2.1", "192.0.2.1"),
        (2, "127.0.0.1", "198.51.100.9,192.0.2.1, 203.0.113.5", "192.0.2.1"),
        (1, "192.0.2.1", "", "192.0.2.1"),
        (1, "127.0.0.1", "nonsense", "0.0.0.0"),
        (0, "2001:db8:0:1:2:3:4:5", "", "2001:db8:0:1::"),
        (0, "::ffff:192.0.2.1", "", "192.0.2.1"),
    ],
)
def test_only_the_operators_proxies_are_believed(settings, proxies, peer, forwarded, client):
    settings.PROXIES = proxies
    request = RequestFactory().get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)
    assert client_address(request) == client


@pytest.fixture
def sign_in(db, settings):
    settings.PROXIES = 1
    user = ensure_user("a")
    user.set_password(PASSWORD)
    user.save()

    def attempt(password, name="a", via="192.0.2.1"):
        form = {"username": name, "password": password}
        return Client().post("/sign-in/", form, headers={"X-Forwarded-For": via}).status_code

    return attempt


def test_five_wrong_passwords_lock_that_name_at_that_address_for_a_while(sign_in):
    statuses = [sign_in("wrong", via=f"198.51.100.{number}, 192.0.2.1") for number in range(5)]
    assert statuses == [200, 200, 200, 200, 429]
    assert sign_in(PASSWORD) == sign_in(PASSWORD, name="ａ") == 429
    assert sign_in(PASSWORD, via="192.0.2.2") == 302
    assert "wrong" not in AccessAttempt.objects.get().post_data
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert sign_in(PASSWORD) == 302


def test_one_address_cannot_try_name_after_name(sign_in, monkeypatch):
    monkeypatch.setattr(attempts, "PER_ADDRESS", 3)
    assert [sign_in("wrong", name) for name in "bcd"] == [200, 200, 429]
    assert (sign_in(PASSWORD), sign_in(PASSWORD, via="192.0.2.2")) == (429, 302)


def test_a_page_may_run_only_the_servers_own_scripts(db):
    policy = Client().get("/sign-in/").headers["Content-Security-Policy"].split("; ")
    assert "default-src 'self'" in policy
    assert not [rule for rule in policy if rule.startswith(("script-src", "connect-src"))]


def test_behind_https_the_deployment_check_is_clean_and_each_home_has_its_own_secret(tmp_path, settings):
    installation = Installation(tmp_path)
    installation.environment["MARUBATSU_URL"] = "https://labels.example.org"
    assert "no issues (0 silenced)" in installation.run("check", "--deploy")
    key = tmp_path / "home/secret-key"
    assert key.stat().st_mode & 0o077 == 0
    assert key.read_text() != settings.SECRET_KEY


def test_a_full_disk_is_named_and_the_answer_can_be_sent_again(load, annotator, browser_of, monkeypatch):
    project = load([utterance(), utterance("u2", intent="Weather", slots=[])])
    person, answer = annotator(project, "a"), {"intent": "Weather", "slots": []}
    work = person.work()

    def fail(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(labelling, "mark_one_changed", fail)
        patch.setattr("annotation.web.pages.projects.projects_of", fail)
        reply, page = person.answer(work, answer), browser_of(project).get("/")
    assert (reply.status_code, page.status_code) == (507, 507)
    assert reply.json()["detail"] in page.text
    assert person.answer(work, answer).status_code == 200
    assert person.member.assignments.get().answers.count() == 1


def test_sqlite_says_when_it_is_full():
    database = sqlite3.connect(":memory:")
    database.execute("PRAGMA max_page_count = 2")
    with pytest.raises(sqlite3.OperationalError) as caught:
        database.execute("CREATE TABLE t AS SELECT zeroblob(100000)")
    assert "disk is full" in str(outage(caught.value))


def test_a_fault_of_the_program_is_no_outage(db):
    with pytest.raises(Exception, match="nothing") as caught, connection.cursor() as cursor:
        cursor.execute("SELECT nothing_ FROM jobs_job")
    assert outage(caught.value) is None


def test_the_log_is_json_and_holds_no_secret_of_a_link(db, monkeypatch, caplog):
    monkeypatch.setattr("annotation.web.pages.accounts.find_invitation", lambda secret: 1 / 0)
    with caplog.at_level(logging.INFO, "annotation"):
        Client(raise_request_exception=False).get("/join/0123abcd/")
    handler = next(each for each in logging.getLogger().handlers if each.name == "stderr")
    lines = [handler.format(record) for record in caplog.records]
    fault, request = map(json.loads, lines)
    assert (fault["level"], "ZeroDivisionError" in fault["traceback"]) == ("ERROR", True)
    assert (request["route"], request["status"]) == ("join", 500)
    assert "0123abcd" not in "".join(lines)


@pytest.mark.parametrize(("role", "kept"), [(None, False), ("annotator", False), ("researcher", True)])
def test_only_a_researchers_files_reach_the_disk(load, browser_of, role, kept):
    project = load([utterance()])
    client = browser_of(project, role) if role else Client()
    reply = client.post(reverse("sign-in"), {"username": "a", "file": io.BytesIO(b"text")})
    assert bool(reply.wsgi_request.FILES) == kept


def test_a_secret_key_is_taken_as_it_is(tmp_path):
    installation = Installation(tmp_path)
    installation.environment["MARUBATSU_SECRET_KEY"] = "$HOME"
    assert '"$HOME"' in installation.run("diffsettings").replace("'", '"')
