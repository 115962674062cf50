import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests import samples

KEY = "sk-test-0123456789"


@pytest.fixture
def judge_file(command, tmp_path):
    """Give project `p` a judge from these lines, and give the command's report."""

    def run(lines, *options, name="j"):
        path = samples.write(tmp_path / "judged.jsonl", lines)
        return json.loads(command("judge", "p", name, "--file", path, "--json", *options))

    return run


@pytest.fixture
def exported(command):
    return lambda name="j": [
        json.loads(line) for line in command("judges", "p", "--export", name).splitlines()
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "headers": self.headers, **body})
        answer = self.server.answer(json.loads(body["messages"][-1]["content"])["reply"])
        if isinstance(answer, str):
            answer = 200, {}, json.dumps({"choices": [{"message": {"content": answer}}]})
        status, headers, text = answer
        self.send_response(status)
        for name, value in {"Content-Length": len(text.encode()), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *details):
        pass


class Mock(ThreadingHTTPServer):
    """On loopback. `answer` takes the reply to grade, and gives a text or (status, headers, body)."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.answer = [], lambda reply: "O"
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.005]).start()

    @property
    def replies(self):
        return [json.loads(request["messages"][-1]["content"])["reply"] for request in self.requests]

    @property
    def all_text(self):
        return "\n".join(message["content"] for request in self.requests for message in request["messages"])


@pytest.fixture
def new_mock():
    started = []
    yield lambda: started.append(Mock()) or started[-1]
    for mock in started:
        mock.shutdown()
        mock.server_close()


@pytest.fixture
def llm(new_mock, settings, monkeypatch):
    """The endpoint `lab`. `llm.set(PARALLEL="2")` changes one of its variables."""
    monkeypatch.setattr("ranking.judges.llm.client.RETRIES", 2)
    mock, settings.LLM_SECRETS = new_mock(), {}
    mock.key = KEY
    mock.set = lambda **values: settings.LLM_SECRETS.update(
        {f"MARUBATSU_LLM_LAB_{name}": value for name, value in values.items()}
    )
    mock.set(URL=f"{mock.url}/v1", MODEL="tiny", KEY=KEY)
    return mock
