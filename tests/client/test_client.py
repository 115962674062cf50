"""The client against a real server with its workers. One file, so that the tests share that server."""

import json
import os
import subprocess
import sys
import zipfile
from itertools import count
from pathlib import Path

import httpx2
import nbformat
import pandas
import pytest
from nbclient import NotebookClient

from marubatsu_client import Client, JobFailed, MarubatsuError, NotFound, Refused, Unreachable, connection
from tests.installation import Installation, wait_until
from tests.samples import context, labelled_contexts, span, utterance, votes, with_splits, write

FOLDER = Path(__file__).parents[2] / "client"
NUMBERS = count()
UTTERANCES = [
    utterance("007", intent="Weather", slots=[span(0, 2)], split="train", meta={"n": 1, "none": None}),
    utterance("u2", '\'=1+1\n"那覇"', intent="Route", slots=[], split="test", overlap=2),
    utterance("u3", "NA", split="train", annotations=[{"annotator": n, "intent": "Route"} for n in "abc"]),
    utterance("u4", "どうも", split="dev"),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Installation(tmp_path_factory.mktemp("server"))
    server.secret = json.loads(server.run("user", "add", "rin", "--admin", "--json"))["token"]
    with server.serving():
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def client(server):
    with Client(server.url, server.secret, trust_env=False) as client:
        yield client


@pytest.fixture
def new(client):
    def project(data=None, **options):
        project = client.project(f"p{next(NUMBERS)}")
        if data is not None:
            project.add(data, **options)
        return project

    return project


class Line(httpx2.HTTPTransport):
    """The way to the real server, with `faults` for the next requests of a method to an address."""

    def __init__(self):
        super().__init__()
        self.faults, self.method, self.address = [], "", ""

    def fail(self, method, address, *faults):
        self.faults, self.method, self.address = list(faults), method, address

    def handle_request(self, request):
        if not (self.faults and request.method == self.method and self.address in request.url.path):
            return super().handle_request(request)
        if (fault := self.faults.pop(0)) is not httpx2.ConnectError:
            super().handle_request(request).read()
        if isinstance(fault, int):
            return httpx2.Response(fault, text="<h1>A proxy's page</h1>")
        raise fault("cut")


@pytest.fixture
def shaky(server, monkeypatch):
    """A line, and a client that uses it."""
    monkeypatch.setattr(connection, "_FIRST_PAUSE", 0)
    with Client(server.url, server.secret, transport=(line := Line())) as client:
        yield line, client


def test_records_go_in_and_come_out_as_the_command_has_them(server, new):
    project = new()
    report = project.add(iter(UTTERANCES))
    assert (project.kind, report.added) == ("nlu", 4)
    assert repr(report).startswith("4 added")
    assert project.records() == server.export(project.slug)
    assert project.add(UTTERANCES).already_there == 4
    assert [each["id"] for each in project.records(split="train", intent="Route")] == ["u3"]
    assert project.stats()["answers"] == 3
    with pytest.raises(Refused, match="intnet"):
        project.records(intnet="Route")


@pytest.mark.parametrize(
    "records",
    [UTTERANCES, [context("1", [{"votes": votes("OOT"), "meta": {"t": 1}}, {"system_score": 0.5}])]],
    ids=["nlu", "ranking"],
)
def test_a_frame_of_records_goes_in_again_whole(new, records, tmp_path):
    project = new(records)
    exported = project.records()
    assert new(exported.frame().set_index("id")).records() == exported
    assert project.correct(exported.frame()).updated == 0
    assert project.export(tmp_path / "a.parquet") == []
    assert new(pandas.read_parquet(tmp_path / "a.parquet")).records() == exported
    project.export(tmp_path / "a.csv.gz")
    assert "row_check" in pandas.read_csv(tmp_path / "a.csv.gz")


def test_a_frame_of_plain_cells_is_read_as_a_table(new):
    frame = pandas.DataFrame(
        {"id": [1, 2], "質問": ["'=1+1", "札幌の天気"], "intent": [None, "Weather"], "年": [2026, None]}
    )
    first, second = new(frame, columns={"質問": "text"}).records()
    assert (first["id"], first["text"], first["meta"]) == ("1", "'=1+1", {"年": "2026"})
    assert ("intent" in first, second["intent"]) == (False, "Weather")


def test_a_frame_with_numbers_for_ids_and_missing_labels(new):
    frame = pandas.DataFrame({"id": [1, 2], "text": ["雨", "晴れ"], "intent": ["Weather", float("nan")]})
    project = new(frame)
    assert [(each["id"], each.get("intent")) for each in project.records()] == [("1", "Weather"), ("2", None)]
    assert project.correct(pandas.DataFrame({"id": [2], "intent": ["Route"]})).updated == 1
    assert [each["intent"] for each in project.records()] == ["Weather", "Route"]


def test_a_data_set_goes_out_and_in_as_a_folder(new, tmp_path):
    project = new(write(tmp_path / "a.jsonl", UTTERANCES))
    assert project.export(tmp_path / "set", "dataset") == [
        "Annotators written with a number in place of their name: 3."
    ]
    assert {each["id"] for each in new(tmp_path / "set").records()} == {each["id"] for each in UTTERANCES}
    with pytest.raises(FileExistsError):
        project.export(tmp_path / "set", "dataset")


def test_a_correction_is_undone(new):
    project = new(UTTERANCES)
    before = project.records()
    assert project.correct("007", intent="Route").updated == 1
    assert project.records()[0] == before[0] | {"intent": "Route"}
    project.undo(project.changes()[0]["id"])
    assert project.records() == before


def test_a_correction_of_an_unknown_id_is_refused(new):
    project = new(UTTERANCES)
    with pytest.raises(MarubatsuError, match="line 1"):
        project.correct("u9", intent="Route")
    assert len(project.records()) == 4


def test_pages_are_followed(new, monkeypatch):
    monkeypatch.setattr(connection, "_PAGE_SIZE", 3)
    project = new([f"発話{number}" for number in range(7)])
    assert [row["record"]["text"] for row in project.items()] == [f"発話{number}" for number in range(7)]
    assert len(project.items(limit=4)) == 4


def test_a_bad_record_raises_the_servers_message_and_nothing_is_stored(server, new):
    project = new(UTTERANCES[:1])
    bad = [utterance("u8"), utterance("u9", slots=[span(0, 99)])]
    with pytest.raises(JobFailed) as raised:
        project.add(bad)
    write(server.folder / "records.jsonl", bad)
    assert str(raised.value) in server.attempt("import", project.slug, "records.jsonl")[2]
    assert len(project.records()) == 1


def test_mistakes_in_the_address_token_project_and_model_are_named(server, client, new):
    with pytest.raises(ValueError, match="http://"):
        Client("localhost:8000", "token")
    with pytest.raises(Refused) as raised:
        Client(server.url, "wrong", language="ja", trust_env=False).projects()
    assert (raised.value.status, str(raised.value).isascii()) == (401, False)
    with pytest.raises(NotFound, match="no project “typo”"):
        client.project("typo").records()
    assert "typo" not in [each["slug"] for each in client.projects()]
    with pytest.raises(Refused, match="There is no model “quick”"):
        new(UTTERANCES).train("quick")


def test_a_read_is_sent_again_but_not_for_ever(shaky):
    line, client = shaky
    line.fail("GET", "projects", httpx2.ReadError, 503, httpx2.ConnectError)
    client.projects()
    assert line.faults == []
    line.fail("GET", "projects", *[502] * 6)
    with pytest.raises(Refused, match="502 Bad Gateway"):
        client.projects()
    assert line.faults == [502]


@pytest.mark.parametrize(
    ("fault", "error"), [(httpx2.ConnectError, None), (httpx2.ReadError, Unreachable), (504, Refused)]
)
def test_a_change_is_sent_again_only_if_it_never_left(shaky, fault, error):
    line, client = shaky
    project = client.project(f"p{next(NUMBERS)}", "nlu")
    line.fail("POST", "imports", fault)
    if error:
        with pytest.raises(error, match="check before you repeat it"):
            project.add(UTTERANCES)
    else:
        assert project.add(UTTERANCES).added == 4
    jobs = client.request("GET", f"projects/{project.slug}/jobs/")["results"]
    assert sum("import" in job["task"] for job in jobs) == 1


def test_runs_and_judges_of_a_ranking_project(server, new):
    records = with_splits(labelled_contexts(40))
    for record in records:
        for candidate, system in zip(record["candidates"], "abc", strict=True):
            candidate |= {"id": system, "system": system}
    project = new(records)
    first = project.train("random", seed=1)
    second = project.run(project.train("random", seed=2, wait=False), wait=True)
    assert ([run.id for run in project.runs()], second.state) == ([second.id, first.id], "done")
    difference = project.compare(first, second).frame()["difference.value"].iloc[0]
    assert difference == pytest.approx(second.metrics["map"]["1"] - first.metrics["map"]["1"])
    project.promote(first)
    predictions = project.predict(project.records(split="test").frame())
    assert [(each["id"], each["run"]) for each in predictions] == [(f"c{n}", first.id) for n in range(10)]

    assert (
        project.leaderboard()["pairs"] == json.loads(server.run("systems", project.slug, "--json"))["pairs"]
    )
    rows = [(each["id"], name, grade) for each in records for name, grade in zip("abc", "OTX", strict=True)]
    project.judge("mine", pandas.DataFrame(rows, columns=["id", "candidate_id", "grade"]))
    board = project.leaderboard("mine")
    assert (board["judge"], list(board.frame()["name"])) == ("mine", ["a", "b", "c"])


def test_interrupting_a_training_cancels_it(shaky):
    line, client = shaky
    project = client.project(f"p{next(NUMBERS)}")
    project.add(with_splits(labelled_contexts(40)))
    line.fail("GET", "jobs", KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        project.train("bow-dnn", epochs=1000, patience=1000)
    wait_until(lambda: project.runs()[0].state == "cancelled")


def test_the_example_notebook(server, client, tmp_path):
    notebook = nbformat.read(FOLDER / "example.ipynb", as_version=4)
    given = {"MARUBATSU_URL": server.url, "MARUBATSU_TOKEN": server.secret, "PYTHONPATH": str(FOLDER)}
    given |= {"IPYTHONDIR": str(tmp_path), "NO_PROXY": "127.0.0.1"}
    NotebookClient(notebook).execute(env=os.environ | given)
    prediction = client.project("example-bot").predict({"text": "明日、札幌は晴れますか"})
    assert (prediction["intent"], prediction["live"]) == ("Weather", True)
    assert list(client.project("example-chat").leaderboard("my-judge").frame()["replies"]) == [100, 100]
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("%|" in output.get("text", "") for output in outputs)  # a progress bar


def test_its_wheel_is_typed_and_loads_nothing_heavy(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=FOLDER, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    assert "marubatsu_client/py.typed" in zipfile.ZipFile(wheel).namelist()
    code = f"import sys; sys.path.insert(0, {str(wheel)!r}); import marubatsu_client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-I", "-c", code], check=True, capture_output=True, text=True)
    assert not {"annotation", "django", "numpy", "pandas", "torch"} & {*loaded.stdout.split()}
