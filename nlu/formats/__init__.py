"""File formats for utterances."""

from collections.abc import Mapping

from annotation.domain.formats import Format
from nlu.formats import seq

READERS: Mapping[str, Format] = {"seq": seq}
