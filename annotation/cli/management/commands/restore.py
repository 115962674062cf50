from argparse import ArgumentParser, Namespace

from annotation.cli import console
from annotation.operations.backups import restore


class Command(console.Command):
    help = "Fill an empty installation from a backup, on SQLite or PostgreSQL"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=console.source)
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        with console.progress_bar() as progress:
            summary = restore(options.file.path, progress)
        self.say("If a server is running, start it again, so that it takes the backup's secret key.")
        text = "Restored {rows:,} rows and {files:,} files as of {made_at}.".format(**summary)
        self.result(options, summary, text)
