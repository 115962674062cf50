from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from annotation.datasets.importing import import_files
from annotation.domain.layouts import Layout
from annotation.domain.problems import Problem
from annotation.projects.models import MAX_OVERLAP
from annotation.web import console, reading


class Command(console.Command):
    help = "Add records to a project, which is created if it is new"

    def add_arguments(self, parser: ArgumentParser) -> None:
        reading.add_arguments(parser, "FILE")
        parser.add_argument(
            "--overlap", type=int, metavar="N", help="people per item (default: the project's, 3)"
        )

    def run(self, options: Namespace) -> None:
        if options.overlap is not None and not 1 <= options.overlap <= MAX_OVERLAP:
            raise Problem("The overlap must lie between 1 and {limit}.", limit=MAX_OVERLAP)
        project, plan = reading.project_and_plan(options)
        if is_new := project.pk is None:
            project.overlap = options.overlap or project.overlap
        with console.progress_bar() as progress:
            report = import_files(project, plan, progress, options.overlap)
        is_table = isinstance(plan.readings[0].format, Layout)
        if is_new and is_table and not options.kind:  # one with speakers and intents would do for either
            self.say(
                f"Read as {plan.readings[0].name}, so “{project.slug}” is a new {project.kind_name} project (see --kind)."
            )
        for warning in project.kind.warnings(project):
            self.say(warning)
        self.result(options, asdict(report), "\n".join(report.sentences()))
