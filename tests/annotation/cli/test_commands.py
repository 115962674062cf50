"""The command as a process: streams, exit status and signals."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import urllib.request
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import psutil
import pytest

from tests.installation import Installation, wait_until
from tests.samples import context, labelled_contexts, labelled_utterances


@pytest.fixture(scope="module")
def set_up_home(tmp_path_factory):
    """Setting up takes seconds, so it is done once."""
    first = Installation(tmp_path_factory.mktemp("first"))
    first.run("user", "add", "first")
    return first.folder / "home"


@pytest.fixture
def installation(tmp_path, set_up_home):
    shutil.copytree(set_up_home, tmp_path / "home")
    return Installation(tmp_path)


def jobs(installation):
    with closing(sqlite3.connect(installation.folder / "home/marubatsu.sqlite3", timeout=60)) as database:
        query = "SELECT state, progress ->> 'stage' FROM jobs_job WHERE task = 'train' ORDER BY id"
        return database.execute(query).fetchall()


def is_empty(group):
    try:
        os.killpg(group, 0)
    except ProcessLookupError:
        return True
    return False


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "\\ud83d", "text": "b"}', "id: The text has half of a surrogate"),
        ("[" * 100_000, "The JSON is nested"),
    ],
    ids=["surrogate", "nesting"],
)
def test_bad_input_is_one_line_on_standard_error(installation, line, cause):
    (installation.folder / "a.jsonl").write_text(f'{{"text": "a"}}\n{line}\n')
    status, output, errors = installation.attempt("import", "p", "a.jsonl")
    assert (status, output) == (1, "")
    assert errors.splitlines()[-1].startswith(f"a.jsonl line 2: {cause}")
    assert "Traceback" not in errors


def test_a_pipe_is_read_whole(installation):
    lines = "".join(f'{{"id": "{number:040}", "text": "a"}}\n' for number in range(300))
    command = installation.start("import", "p", "/dev/stdin", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert command.communicate(lines)[0].startswith("300 added")


def test_a_taken_port_is_one_clear_error(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, errors = installation.attempt("serve", "--port", taken.getsockname()[1])
    assert (status, len(errors.splitlines())) == (1, 1)
    assert "Cannot listen on 127.0.0.1" in errors


def test_the_web_processes_share_the_connections_also_after_one_has_died(installation):
    def holders():
        with ExitStack() as stack:
            for _ in range(30):
                connection = stack.enter_context(closing(HTTPConnection(address, timeout=120)))
                connection.request("GET", "/healthz")
                assert connection.getresponse().status == 200
            return [each for each in web.children() if len(each.net_connections()) >= 5]  # two only listen

    with installation.serving() as server:
        address = installation.url.removeprefix("http://")
        [web] = [each for each in psutil.Process(server.pid).children() if "gunicorn" in each.cmdline()]
        first, _ = holders()
        first.kill()
        wait_until(lambda: not first.is_running())
        assert len(holders()) == 2
        status, _, errors = installation.attempt("serve", "--port", address.rpartition(":")[2])
        assert (status, "Cannot listen" in errors) == (1, True)


@pytest.mark.parametrize("stop", ["SIGTERM", "Ctrl-C"])
def test_stopping_the_server_stops_all_of_it_and_keeps_the_training_queued(installation, stop):
    with installation.serving("--demo") as server:
        wait_until(lambda: (jobs(installation)[0][1] or "").startswith(("Starting", "Training")))
        if stop == "Ctrl-C":
            os.killpg(server.pid, signal.SIGINT)
        else:
            server.terminate()
        assert server.wait() == 0
        assert is_empty(server.pid)
    assert [state for state, _ in jobs(installation)] == ["queued", "queued"]
    assert "Traceback" not in installation.log.read_text()


def test_a_terminated_training_is_cancelled_and_leaves_no_child(installation):
    installation.load("p", labelled_utterances(60), "--split", "train")
    endless = ["--set", "epochs=1000", "--set", "patience=1000"]
    command = installation.start(
        "train", "p", "--model", "attention-rnn", *endless, stderr=subprocess.DEVNULL, start_new_session=True
    )
    try:
        wait_until(lambda: jobs(installation) == [("running", "Training")])
    finally:
        command.terminate()
    assert command.wait() == 130
    assert is_empty(command.pid)
    assert jobs(installation)[0][0] == "cancelled"


def test_the_predictor_alone_loads_torch_and_only_for_a_model_and_is_started_again(installation):
    installation.load("p", labelled_contexts(30), "--split", "train")
    token = installation.token("rin", "p")

    def with_torch(server):
        processes = psutil.Process(server.pid).children(recursive=True)
        return [each for each in processes if any("libtorch" in part.path for part in each.memory_maps())]

    with installation.serving() as server:
        installation.run("train", "p", "--model", "random")
        assert with_torch(server) == []
        installation.run("promote", "p", 1)
        (predictor,) = wait_until(lambda: with_torch(server))  # before any request
        assert "predictor" in predictor.cmdline()
        status, first = installation.post(token, "projects/p/predict/", context())
        assert (status, first["live"], with_torch(server)) == (200, True, [predictor])

        predictor.kill()
        assert installation.post(token, "projects/p/predict/", context()) == (200, first)
    assert "The predictor ended, and is started again." in installation.log.read_text()
    assert "Traceback" not in installation.log.read_text()


def test_a_predictor_of_its_own_listens_at_the_port_of_predictor_url(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        installation.environment["PREDICTOR_URL"] = f"http://127.0.0.1:{port}"
        assert f"Cannot listen on 127.0.0.1:{port}" in installation.attempt("predictor")[2]
    predictor = installation.start("predictor", stderr=subprocess.PIPE)
    try:
        assert predictor.stderr.readline() == f"The predictor is at http://127.0.0.1:{port}\n"
        urllib.request.urlopen(f"http://127.0.0.1:{port}/healthz", timeout=120).close()
    finally:
        predictor.terminate()
    assert (predictor.communicate()[1], predictor.returncode) == ("", 0)
