from argparse import ArgumentParser, Namespace

from annotation.assistance.choosing import choose_next, with_ids
from annotation.cli import console
from annotation.files.jsonl import to_line
from annotation.forms.assistance import NextForm


class Command(console.Command):
    help = "Print the ids of the training items that are best labelled next"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        console.add_field(parser, NextForm, "count", metavar="N", help="how many (default: %(default)s)")

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        with console.progress_bar() as progress:
            chosen = choose_next(project, options.count, progress)
        for each in with_ids(project, chosen):
            self.stdout.write(to_line({"id": each["id"]}))
        if len(chosen) < options.count:
            self.say(f"Different texts that wait for a label in train: {len(chosen):,}.")
