from argparse import ArgumentParser, Namespace

from annotation.cli import console
from annotation.datasets.records import read_inputs
from annotation.evaluation.thresholds import marking
from annotation.files.jsonl import to_line
from annotation.inference.promoting import run_to_use
from annotation.training.predicting import predict


class Command(console.Command):
    help = "Print one prediction a line for the records in a file"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("file", type=console.source)
        parser.add_argument(
            "--run", type=int, metavar="ID", help="default: the live run, else the newest model"
        )

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        contents = list(read_inputs(options.file, project.kind))
        run = run_to_use(project, options.run)
        self.say(f"Predicting with run {run.title}.")
        with console.progress_bar() as progress:
            predictions = predict(run, contents, progress)
        for prediction in map(marking(run), predictions):
            self.stdout.write(to_line(prediction))
