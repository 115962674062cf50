"""What a tutorial tells its reader to type."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
TUTORIALS = DOCS / "tutorials"
SERVE = "marubatsu serve\n"


def scripts(page: Path) -> tuple[str, str]:
    """Its shell commands before and after the one that starts the server."""
    before, after = "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S)).split(SERVE)
    return before, after
