"""Installed from its wheel, away from the checkout, it serves its pages, runs the demo and trains."""

import re
import sqlite3
import subprocess
import sys
import sysconfig
import venv
from contextlib import closing
from pathlib import Path

import requests

from tests.installation import Installation, wait_until

ROOT = Path(__file__).parent.parent

# Every Python process of the installation writes down the hosts that it looks up or connects to.
WATCH = """
import sys
def watch(event, details):
    if event in ("socket.getaddrinfo", "socket.connect"):
        host = details[0] if event == "socket.getaddrinfo" else details[1][0]
        with open({log!r}, "a") as log:
            print(host, file=log)
sys.addaudithook(watch)
"""


class FromWheel(Installation):
    def install(self):
        venv.create(self.folder / "venv")
        self.bin = self.folder / "venv/bin"
        [packages] = self.folder.glob("venv/lib/*/site-packages")
        pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
        offline = ["--no-deps", "--no-index"]
        subprocess.run([*pip, "wheel", *offline, "--no-build-isolation", "-w", self.folder, ROOT], check=True)
        self.environment.pop("PYTHONPATH", None)
        install = ["--python", self.bin / "python", "install", *offline, *self.folder.glob("*.whl")]
        subprocess.run([*pip, *install], check=True, env=self.environment)
        # Our libraries, but not their .pth files, one of which points at the checkout.
        (packages / "libraries.pth").write_text(f"{sysconfig.get_path('purelib')}\nimport watch_hosts\n")
        (packages / "watch_hosts.py").write_text(WATCH.format(log=str(self.folder / "hosts")))

    def start(self, *arguments, **options):
        command = [self.bin / "marubatsu", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, cwd=self.folder, text=True, **options)


def first_job(site):
    with closing(sqlite3.connect(site.folder / "home/marubatsu.sqlite3", timeout=60)) as database:
        return database.execute("SELECT state FROM jobs_job WHERE id = 1 AND finished_at").fetchone()


def test_the_wheel_serves_and_trains_and_contacts_no_other_host(tmp_path):
    site = FromWheel(tmp_path)
    site.install()
    look_up = "import nlu, socket; print(nlu.__file__, socket.getaddrinfo('127.0.0.1', 0))"
    assert str(tmp_path) in site.run("shell", "-c", look_up)
    assert (tmp_path / "hosts").read_text() == "127.0.0.1\n"  # so the watch works
    with site.serving("--demo"), requests.Session() as browser:
        browser.headers["Accept-Language"] = "ja"
        browser.get(f"{site.url}/sign-in/")
        form = {
            "username": "demo-researcher",
            "password": re.search(r"demo-researcher with the password (\w+)", site.log.read_text())[1],
            "csrfmiddlewaretoken": browser.cookies["marubatsu_csrf"],
        }
        home = browser.post(f"{site.url}/sign-in/", form).text
        assert wait_until(lambda: first_job(site), seconds=600) == ("done",)
        projects = re.findall(r'href="(/p/[^/]+/)"', home)
        tabs = set(projects)
        for _ in ("sections", "their pages"):
            pages = "".join(browser.get(site.url + each).text for each in tabs)
            tabs.update(re.findall(r'href="(/p/[^"]*)" aria-current', pages))
        assert (len(projects), len(tabs) > 20) == (4, True)
        files = set()
        for tab in tabs:
            page = browser.get(site.url + tab)
            assert (page.status_code, "ログアウト" in page.text) == (200, True), tab
            files.update(re.findall(r'"(/static/[^"]+)"', page.text))
        assert "/static/plotly/plotly.min.js" in files
        assert [file for file in files if browser.head(site.url + file).status_code != 200] == []
    assert "Traceback" not in site.log.read_text()
    assert set((tmp_path / "hosts").read_text().split()) == {"127.0.0.1"}
