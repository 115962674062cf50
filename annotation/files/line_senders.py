"""Where the name ends in `山田 花子 こんにちは`, which is all that LINE on a computer says of a sender."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath

from annotation.core.problems import gettext_noop as _
from annotation.files.formats import ReadOptions
from annotation.files.questions import Question
from annotation.files.sources import Source

SENDER_NAMES = Question("sender_names", _("Senders' whole names, with commas between"), is_typed=True)

_LONGEST_NAME = 20  # that LINE allows
_MOST_NAMESAKES = 8


def senders_in(lines: Iterable[str], file: Source, options: ReadOptions) -> set[str]:
    """Those that the researcher or the file's name gives, and else what their messages all begin with."""
    typed = re.split("[,，、]", options.ask(SENDER_NAMES, otherwise=""))
    titled = re.findall(r"^\[LINE\] ?(.+)", PurePosixPath(file.name.removesuffix(".gz")).stem)
    known = {name.strip() for name in [*typed, *titled]} - {""}
    return known | set(_beginnings("", {line for line in lines if not sender_of(line, known)}))


def sender_of(line: str, senders: Collection[str]) -> str:
    ends = (found.start() for found in re.finditer(" |$", line[:200]))
    return max((line[:end] for end in ends if line[:end] in senders), key=len, default="")


def _beginnings(so_far: str, lines: Iterable[str]) -> Iterator[str]:
    """A name goes on if a text always follows its next word, and that word is always one of a few."""
    by_word = defaultdict(list)
    for line in lines:
        word, _space, rest = line.partition(" ")
        by_word[so_far + word].append(rest.rstrip())
    for name, rests in by_word.items():
        words = {rest.partition(" ")[0] for rest in rests}
        goes_on = len(words) <= min(len(rests) / 2, _MOST_NAMESAKES) and all(" " in rest for rest in rests)
        if goes_on and all(len(name) + len(word) < _LONGEST_NAME for word in words):
            yield from _beginnings(f"{name} ", rests)
        else:
            yield name
