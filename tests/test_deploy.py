"""The recipe's scripts, with stand-ins for the programs that they call."""

import os
import subprocess
from pathlib import Path

import pytest

DEPLOY = Path(__file__).parent.parent / "deploy"


@pytest.mark.parametrize(
    ("keep", "room_for", "status", "left"), [(3, 9, 0, "34n"), (9, 4, 0, "234n"), (9, 2, 1, "34")]
)
def test_old_backups_go_to_make_room_but_never_the_last_two(tmp_path, keep, room_for, status, left):
    folder = tmp_path / "backups"
    folder.mkdir()
    for number in "1234":
        (folder / f"marubatsu-1{number}Z.zip").write_text(number)
    programs = {"marubatsu": 'printf n > "$2"', "df": f"echo $((({room_for} - $(ls | wc -l)) * 1000))"}
    for name, line in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "KEEP": str(keep), "SPARE_GB": "0"}
    assert subprocess.run([DEPLOY / "back-up", folder], env=environment).returncode == status
    assert "".join(path.read_text() for path in sorted(folder.iterdir())) == left
