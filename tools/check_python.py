"""Stop at once on a Python outside pyproject.toml's range. It must run on old ones too, which lack tomllib.

An argument names the virtual environment that this Python belongs to.
"""

import re
import sys
from pathlib import Path

project = (Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8")
[(oldest, too_new)] = re.findall(r'^requires-python = ">=3\.(\d+),<3\.(\d+)"', project, re.MULTILINE)
newest = int(too_new) - 1

if not (3, int(oldest)) <= sys.version_info[:2] <= (3, newest):
    found = "{}.{}".format(*sys.version_info)
    way_out = f"Delete {sys.argv[1]}, which was made with it. Then name" if sys.argv[1:] else "Name"
    sys.exit(
        f"marubatsu needs Python 3.{oldest} to 3.{newest}, and this is {found}.\n"
        f"{way_out} another, as in: make demo PYTHON=python3.{newest}"
    )
