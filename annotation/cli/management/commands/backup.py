from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from annotation.cli import console
from annotation.operations.backups import back_up
from annotation.operations.rotating import rotate


class Command(console.Command):
    help = "Write the whole installation to one file, also while people label"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="with --keep, a folder")
        parser.add_argument("--keep", type=_keep, help="add a dated backup to the folder, and keep this many")
        parser.add_argument(
            "--spare-gb",
            type=_spare_gb,
            default=2,
            help="with --keep: keep fewer, to leave this free (%(default)s)",
        )
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        with console.progress_bar() as progress:
            if options.keep:
                summary = rotate(options.file, options.keep, options.spare_gb, progress)
            else:
                summary = {**back_up(options.file, progress), "file": str(options.file)}
        if summary["missing"]:
            self.say(f"The files of these runs or word vectors are missing: {', '.join(summary['missing'])}.")
        self.result(options, summary, "Saved {rows:,} rows and {files:,} files.".format(**summary))


def _keep(text: str) -> int:
    with suppress(ValueError):
        if int(text) >= 1:
            return int(text)
    raise ArgumentTypeError(f"KEEP must be a whole number, 1 or more, and is “{text}”")


def _spare_gb(text: str) -> float:
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text)
    raise ArgumentTypeError(f"SPARE_GB must be a number, 0 or more, and is “{text}”")
