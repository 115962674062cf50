from argparse import ArgumentParser, Namespace
from pathlib import Path

from annotation.datasets.exporting import export_records
from annotation.domain.jsonl import to_line
from annotation.domain.splits import SPLITS
from annotation.quality.merging import MERGE_METHODS
from annotation.quality.scoring import score
from annotation.web import console


class Command(console.Command):
    help = "Write a project's records with their answers and labels"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--format", choices=["native"], default="native")
        parser.add_argument("--split", choices=SPLITS)
        parser.add_argument("--merge", choices=MERGE_METHODS, default=MERGE_METHODS[0])
        parser.add_argument(
            "--output", type=Path, metavar="FILE", help="default: standard output; .gz packs it"
        )

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        score(project)
        with console.output_to(options.output, self.stdout) as output:
            for record in export_records(project, options.split, options.merge):
                output.write(to_line(record))
