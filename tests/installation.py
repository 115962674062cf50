"""A real installation in a folder of its own, driven as a user would: by its command."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress

from tests import samples


def wait_until(condition, seconds=180):
    """A generous limit against hangs, not a measure of speed."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)
    return result


class Installation:
    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {"MARUBATSU_HOME": str(folder / "home"), "PREDICTOR_URL": ""}
        self.log = folder / "serve.log"

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "annotation", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, cwd=self.folder, text=True, **options)

    def attempt(self, *arguments):
        """The exit status, standard output and standard error of a command."""
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = process.communicate()
        return process.returncode, output, errors

    def run(self, *arguments):
        status, output, errors = self.attempt(*arguments)
        assert status == 0, errors
        return output

    def load(self, slug, records, *options):
        samples.write(self.folder / "records.jsonl", records)
        self.run("import", slug, "records.jsonl", *options)

    def export(self, slug):
        return [json.loads(line) for line in self.run("export", slug).splitlines()]

    def token(self, name, slug, role="researcher"):
        return json.loads(self.run("user", "add", name, "--project", slug, "--role", role, "--json"))["token"]

    def post(self, token, path, body):
        """The status and the reply of the running server's API."""
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.url}/api/v1/{path}", json.dumps(body).encode(), headers)
        try:
            response = urllib.request.urlopen(request, timeout=120)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, json.load(response)

    @contextmanager
    def serving(self, *options):
        with self.log.open("w") as log:
            server = self.start(
                "serve", "--port", 0, *options, stdout=log, stderr=log, start_new_session=True
            )
        try:
            wait_until(lambda: "Ctrl-C" in self.log.read_text() or server.poll() is not None)
            assert server.poll() is None, self.log.read_text()
            self.url = re.search(r"http://[\d.:]+", self.log.read_text()).group()
            urllib.request.urlopen(f"{self.url}/healthz", timeout=120).close()
            yield server
        finally:
            server.terminate()
            server.wait()
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
