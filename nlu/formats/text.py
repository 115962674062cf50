"""An utterance on each line, with no labels."""

from collections.abc import Iterator, Sequence

from annotation.files.formats import GUESS, NO, Raw, ReadOptions
from annotation.files.line_talks import is_talk
from annotation.files.sources import Source


def fit(file: Source, options: ReadOptions) -> int:
    """Any text could be this, so its name must not promise something else."""
    if is_talk(file):
        return NO
    is_plain = not file.head.lstrip().startswith(("{", "[{", "[\n", "[\r")) and "\t" not in file.head.strip()
    suffixes = (".txt",) if file.container else (".txt", ".text", ".list", "")
    is_about_the_data = file.container and any(word in file.name.lower() for word in ("licen", "readme"))
    return (
        GUESS + 1
        if is_plain and file.head.strip() and file.suffix in suffixes and not is_about_the_data
        else NO
    )


def read(files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
    return (Raw({"text": text}, file.name, line) for file in files for line, text in file.lines())
