from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from annotation.cli import console, reading
from annotation.datasets.importing import import_files
from annotation.files.layouts import Layout
from annotation.forms.data import ReadingForm


class Command(console.Command):
    help = "Add records to a project, which is created if it is new"

    def add_arguments(self, parser: ArgumentParser) -> None:
        reading.add_arguments(parser, "FILE")
        console.add_field(
            parser, ReadingForm, "overlap", metavar="N", help="people per item (default: the project's, 3)"
        )
        parser.add_argument(
            "--update", action="store_true", help=str(ReadingForm.base_fields["update"].help_text)
        )

    def run(self, options: Namespace) -> None:
        project, plan = reading.project_and_plan(options)
        if is_new := project.pk is None:
            project.overlap = options.overlap or project.overlap
        with console.progress_bar() as progress:
            report = import_files(project, plan, progress, options.overlap)
        first = plan.readings[0]
        # A table with speakers and intents would do for either kind.
        if is_new and isinstance(first.format, Layout) and not options.kind:
            self.say(f"Read as {first.name}, so “{project.slug}” is a new {project.kind_name} project.")
        for warning in project.kind.warnings(project):
            self.say(warning)
        self.result(options, asdict(report), "\n".join(report.sentences()))
