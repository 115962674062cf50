from argparse import ArgumentParser, Namespace

from annotation.changes.running import settle
from annotation.cli import console
from annotation.privacy import choosing


class Command(console.Command):
    help = "List a project's personal details, or choose what becomes of them"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        actions = parser.add_mutually_exclusive_group()
        for name in choosing.ACTIONS:
            actions.add_argument(f"--{name.replace('_', '-')}", nargs="+", metavar="TEXT")
        actions.add_argument("--mask-all", action="store_true", help="mask all that wait for a choice")
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        settle(project)
        if options.mask_all:
            choosing.choose(project, choosing.details_of(project, choosing.UNDECIDED), "mask")
        for name, action in choosing.ACTIONS.items():
            if texts := getattr(options, name):
                choosing.choose(project, [choosing.selection(project, text) for text in texts], action)
        with console.progress_bar() as progress:
            settle(project, progress)
        rows = [
            {"list": name, **row}
            for name, action in choosing.LISTS.items()
            for row in choosing.described(project, list(choosing.details_of(project, action)))
        ]
        lines = [f"{row['list']}\t{row['sort']}\t{row['items']}\t{row['text']}" for row in rows]
        self.result(options, {"details": rows}, "\n".join(["list\tsort\titems\ttext", *lines]))
