from argparse import ArgumentParser, Namespace

from annotation.cli import console
from annotation.cli.printing import add_format, printed
from ranking.systems import leaderboard, planner
from ranking.systems.forms import PlanForm
from ranking.systems.tables import plan_table


class Command(console.Command):
    help = "Work out from the votes so far how many it takes to tell two systems apart, and their cost"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("a", nargs="?", default="", metavar="SYSTEM", help="default: the two best")
        parser.add_argument("b", nargs="?", default="", metavar="SYSTEM")
        console.add_field(parser, PlanForm, "difference", help="in points of the mean score (default: 1)")
        console.add_field(parser, PlanForm, "power", help="the chance in percent to detect it (default: 80)")
        console.add_field(parser, PlanForm, "pay", help="for one item (default: as in the newest campaign)")
        add_format(parser)
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        leaderboard.check_kind(project)
        with console.progress_bar() as progress:
            progress.begin("Counting")
            board = leaderboard.settled(project, progress)
        plan = planner.plan(project, board, **{name: getattr(options, name) for name in PlanForm.base_fields})
        self.result(options, plan, printed([plan_table(plan)], options.format))
