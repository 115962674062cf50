from argparse import ArgumentParser, Namespace

from annotation.cli import console
from annotation.cli.printing import add_format, printed
from ranking.judges.reading import find_judge
from ranking.systems import leaderboard
from ranking.systems.tables import board_tables


class Command(console.Command):
    help = "Print the leaderboard: each system's mean score with its interval, and a test of every two"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--judge", metavar="NAME", help="combine this judge's grades with people's votes")
        parser.add_argument(
            "--by", default="", metavar="FIELD", help="slice by split, meta.NAME or reply.NAME"
        )
        add_format(parser)
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        leaderboard.check_kind(project)
        judge = None if options.judge is None else find_judge(project, options.judge)
        with console.progress_bar() as progress:
            progress.begin("Counting")
            board = leaderboard.settled(project, progress, judge, options.by)
        shown = leaderboard.public(board)
        if not board["systems"]:
            self.say("No candidate of this project names the system that wrote it.")
        if options.json or options.format != "text":  # the text has them in its last table
            for sentence in (*shown["warnings"], *shown["notes"]):
                self.say(sentence)
        self.result(options, shown, printed(board_tables(board), options.format))
