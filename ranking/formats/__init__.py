"""File formats for contexts and candidates."""

from collections.abc import Mapping

from annotation.domain.formats import Format
from ranking.formats import dbdc

READERS: Mapping[str, Format] = {"dbdc": dbdc}
