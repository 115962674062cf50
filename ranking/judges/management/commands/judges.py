from argparse import ArgumentParser, Namespace

from annotation.cli import console
from ranking.judges import exporting, managing
from ranking.judges.reading import coverage, find_judge

_COLUMNS = ("name", "source", "judged", "unreadable", "waiting", "maker")


class Command(console.Command):
    help = "List a project's judges, export one's model-labelled judgments, or delete one"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--export", metavar="NAME", help="print its judgments, an item a line")
        action.add_argument("--delete", metavar="NAME")
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        managing.require_ranking(project)
        if options.export is not None:
            for line in exporting.export(find_judge(project, options.export), None):
                self.stdout.write(line)
            return
        if options.delete is not None:
            managing.delete(find_judge(project, options.delete), None)
            self.say(f"Deleted the judge {options.delete}.")
        rows = [
            {
                "id": judge.pk,
                "name": judge.name,
                "source": judge.source,
                "maker": judge.maker,
                **coverage(judge),
            }
            for judge in project.judges.all()
        ]
        lines = [_COLUMNS, *([str(row[column]) for column in _COLUMNS] for row in rows)]
        self.result(options, rows, "\n".join("\t".join(line) for line in lines))
