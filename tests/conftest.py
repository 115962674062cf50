import io
import json
import sys
import uuid
from contextlib import nullcontext

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client
from hypothesis import HealthCheck, settings

from annotation.accounts.tokens import issue_token
from annotation.accounts.users import ensure_user
from annotation.home import file_storage
from annotation.jobs.broker import prepare_embedded
from annotation.jobs.pulse import pulse
from annotation.projects.members import add_member
from annotation.projects.models import Project
from benchmarks.servers import throwaway_servers
from tests import samples
from tests.settings import ON_SERVERS

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def _uses_database(item):
    return item.get_closest_marker("django_db") or {"db", "transactional_db"} & set(item.fixturenames)


def _shares_a_fixture_of_its_module(item):
    return any(each[-1].scope == "module" for each in item._fixtureinfo.name2fixturedefs.values())


def pytest_make_parametrize_id(val, argname):
    """An archive's bytes hold the time, and every test process must come to the same ids."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if ON_SERVERS:  # the others would only do the same again
        config.hook.pytest_deselected(items=[item for item in items if not _uses_database(item)])
        items[:] = filter(_uses_database, items)
    for item in items:  # tests that share a costly fixture share a process, and the others go to any
        if "site" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("browser"))
        elif _shares_a_fixture_of_its_module(item):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture(autouse=True)
def no_heartbeat_in_a_transaction(monkeypatch):
    """A job's heartbeat would wait for the test's own lock, or miss the job's row and cancel it."""
    monkeypatch.setattr(
        "annotation.jobs.attempts.pulse",
        lambda *given, **named: nullcontext() if connection.in_atomic_block else pulse(*given, **named),
    )


@pytest.fixture(autouse=True)
def exact_floats():
    """An earlier test's training may have flushed denormals, under which Hypothesis cannot draw floats."""
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


@pytest.fixture(scope="session", autouse=True)
def embedded_broker():
    prepare_embedded()


@pytest.fixture(scope="session")
def servers():
    with throwaway_servers(durable=False) as pair:
        yield pair


@pytest.fixture
def on_servers(servers):
    """The environment of an installation on an empty PostgreSQL database and Redis."""
    postgres, redis = servers
    return {"DATABASE_URL": postgres.new_database(), "BROKER_URL": redis.url}


@pytest.fixture
def own_files(settings, tmp_path):
    """An empty storage, where the one in the tests' home holds what earlier tests stored."""
    settings.STORAGES = settings.STORAGES | {"default": file_storage(str(tmp_path / "own-files"))}
    return tmp_path / "own-files"


@pytest.fixture
def command(db):
    """Run a command in this process and give its standard output."""

    def run(*arguments):
        output = io.StringIO()
        call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
        return output.getvalue()

    return run


@pytest.fixture
def load(command, tmp_path):
    """Import records into a project, and give the project with the import's report on it."""

    def run(records, *options, slug="p"):
        report = command("import", slug, samples.write(tmp_path / "a.jsonl", records), "--json", *options)
        project = Project.objects.get(slug=slug)
        project.report = json.loads(report)
        return project

    return run


@pytest.fixture
def export(command):
    return lambda *options, slug="p": [
        json.loads(line) for line in command("export", slug, *options).splitlines()
    ]


class Annotator:
    """Someone who labels through the API."""

    def __init__(self, project, name, role="annotator"):
        self.user = ensure_user(name)
        self.member = add_member(project, self.user, role)
        self.slug = project.slug
        self.client = Client(headers={"Authorization": f"Token {issue_token(self.user)}"})

    def post(self, path, body=None):
        return self.client.post(f"/api/v1/{path}", body, content_type="application/json")

    def work(self):
        return self.post(f"projects/{self.slug}/work/").json()

    def answer(self, work, answer, request_id=None):
        body = {"request_id": request_id or str(uuid.uuid4()), "answer": answer}
        return self.post(f"assignments/{work['assignment']}/answer/", body)

    def skip(self, work):
        return self.post(f"assignments/{work['assignment']}/skip/")

    def grade(self, work, grades, request_id=None, **more):
        """`grades` are in display order."""
        ids = [candidate["id"] for candidate in work["item"]["candidates"]]
        return self.answer(work, {"grades": dict(zip(ids, grades, strict=False)), **more}, request_id)


@pytest.fixture
def annotator(db):
    return Annotator


@pytest.fixture
def browser_of(db):
    """A signed-in test client with a role in a project."""

    def sign_in(project, role="researcher", name=None):
        user = ensure_user(name or role)
        if project:
            add_member(project, user, role)
        client = Client()
        client.force_login(user)
        return client

    return sign_in
