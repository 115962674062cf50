from argparse import ArgumentParser, Namespace
from pathlib import Path

from annotation.operations import audit
from annotation.operations.backups import back_up
from annotation.web import console


class Command(console.Command):
    help = "Write the whole installation to one file, also while people label"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        with console.progress_bar() as progress:
            summary = back_up(options.file, progress)
        if summary["rows"]:  # an empty installation stays one that can be restored into
            audit.record(None, "back up", detail=options.file.name)
        self.result(options, summary, "Saved {rows:,} rows and {files:,} files.".format(**summary))
