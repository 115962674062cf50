"""The scripts that install and look after an installation."""

import os
import re
import shutil
import subprocess
import sys
import venv
from importlib.metadata import distributions
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

from tests.installation import Installation
from tests.samples import utterance

ROOT = Path(__file__).parent.parent
DEPLOY = ROOT / "deploy"
MINOR = sys.version_info.minor


def test_back_up_with_a_mistaken_setting_fails_and_deletes_nothing(tmp_path):
    site, folder = Installation(tmp_path), tmp_path / "my backups"
    site.load("p", [utterance()])
    folder.mkdir()
    (tmp_path / "marubatsu").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m annotation "$@"\n')
    (tmp_path / "marubatsu").chmod(0o755)

    def back_up(**settings):
        environment = site.environment | {
            "PATH": f"{tmp_path}:{os.environ['PATH']}",
            "SPARE_GB": "0",
            "KEEP": "1",
        }
        return subprocess.run(
            [DEPLOY / "back-up", folder], env=environment | settings, capture_output=True, text=True
        )

    assert back_up().returncode == 0
    good = next(folder.iterdir()).rename(folder / "marubatsu-20200101T000000Z.zip")
    for mistake, cause in [
        ({"MARUBATSU_HOME": str(tmp_path / "typo")}, "empty"),
        ({"KEEP": "0"}, "KEEP must be"),
        ({"SPARE_GB": "99999999"}, "no room"),
    ]:
        refused = back_up(**mistake)
        assert (bool(refused.returncode), cause in refused.stderr, list(folder.iterdir())) == (
            True,
            True,
            [good],
        )
    assert back_up().returncode == 0
    assert [path == good for path in folder.iterdir()] == [False]


def checkout_for(folder, versions):
    shutil.copytree(ROOT / "tools", folder / "tools")
    shutil.copy(ROOT / "Makefile", folder)
    (folder / "constraints.txt").touch()
    (folder / "client").mkdir()
    (folder / "client/pyproject.toml").touch()
    declared = (ROOT / "pyproject.toml").read_text()
    (folder / "pyproject.toml").write_text(re.sub(r'(?<=requires-python = ")[^"]+', versions, declared))


def make(folder, *arguments):
    command = ["make", f"PYTHON={sys.executable}", "TORCH=", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_this_python_is_a_declared_one():
    subprocess.run([sys.executable, ROOT / "tools/check_python.py"], check=True)


@pytest.mark.parametrize(("target", "oldest"), [("demo", MINOR - 2), ("setup", MINOR + 1)])
def test_make_refuses_another_python_before_it_installs_anything(tmp_path, target, oldest):
    checkout_for(tmp_path, f">=3.{oldest},<3.{oldest + 2}")
    refused = make(tmp_path, target)
    assert f"needs Python 3.{oldest} to 3.{oldest + 1}, and this is 3.{MINOR}." in refused.stderr
    assert (bool(refused.returncode), (tmp_path / ".venv").exists()) == (True, False)

    venv.create(tmp_path / ".venv", symlinks=True)
    assert "Delete .venv" in make(tmp_path, target).stderr


def test_the_demo_installs_no_test_tools_and_torch_comes_first_from_the_chosen_build(tmp_path):
    checkout_for(tmp_path, f">=3.{MINOR},<3.{MINOR + 1}")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("python", "pip", "uv", "marubatsu"):
        program = tmp_path / ".venv/bin" / name
        program.write_text("#!/bin/sh\n" + ("" if name == "python" else f'echo {name} "$@" >>calls\n'))
        program.chmod(0o755)

    def calls(*arguments):
        (tmp_path / "calls").write_text("")
        assert make(tmp_path, *arguments).returncode == 0
        return [(line.split()[0], line.split()[-1]) for line in (tmp_path / "calls").read_text().splitlines()]

    demo = ("marubatsu", "--demo")
    assert calls("demo", "TORCH=cpu") == [("pip", "uv"), ("uv", "torch"), ("pip", "."), demo]
    assert "--torch-backend cpu" in (tmp_path / "calls").read_text()
    assert calls("setup") == [("pip", "./client")]
    assert ".[dev]" in (tmp_path / "calls").read_text()
    assert calls("demo") == [demo]


@pytest.mark.parametrize(
    "python", ["3.11.2", "3.12.3", "3.13.5"], ids=["Debian 12", "Ubuntu 24.04", "Debian 13"]
)
def test_every_pinned_version_admits_the_python_of_a_server(python):
    pins = (ROOT / "constraints.txt").read_text().split()
    pinned = [each for each in distributions() if f"{each.name}=={each.version}" in pins]
    assert pinned
    wants = {each.name: SpecifierSet(each.metadata.get("Requires-Python", "")) for each in pinned}
    assert [name for name, versions in wants.items() if python not in versions] == []
