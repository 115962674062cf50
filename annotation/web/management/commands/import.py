from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from django.core.exceptions import ValidationError

from annotation.datasets.formats import Plan, all_formats, plan_reading
from annotation.datasets.importing import import_files
from annotation.datasets.records import recognise_kind
from annotation.domain.problems import Problem
from annotation.domain.splits import SPLITS
from annotation.projects.kinds import all_kinds
from annotation.projects.models import MAX_OVERLAP, Project
from annotation.web import console


class Command(console.Command):
    help = "Add records to a project, which is created if it is new"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("files", nargs="+", metavar="FILE", type=console.source)
        parser.add_argument("--kind", choices=all_kinds(), help="default: that of the first record")
        parser.add_argument("--format", choices=all_formats(), help="default: recognised from the file")
        parser.add_argument("--split", choices=SPLITS, help="put every record in this split")
        parser.add_argument(
            "--overlap", type=int, metavar="N", help="people per item (default: the project's, 3)"
        )
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        if options.overlap is not None and not 1 <= options.overlap <= MAX_OVERLAP:
            raise Problem("The overlap must lie between 1 and {limit}.", limit=MAX_OVERLAP)
        plan = plan_reading(options.files, options.format)
        project = Project.objects.filter(slug=options.project).first() or _new_project(options, plan)
        if options.kind not in (None, project.kind_name):
            raise Problem("“{slug}” is a {kind} project.", slug=project.slug, kind=project.kind_name).at(
                field="--kind"
            )
        with console.progress_bar() as progress:
            report = import_files(project, plan, progress, options.split, options.overlap)
        for warning in project.kind.warnings(project):
            self.say(warning)
        self.result(options, asdict(report), "\n".join(report.sentences()))


def _new_project(options: Namespace, plan: Plan) -> Project:
    """Not saved: a failed import must leave no project behind."""
    kind_name = options.kind or recognise_kind(plan.readings[0]).name
    project = Project(slug=options.project, name=options.project, kind_name=kind_name)
    project.overlap = options.overlap or project.overlap
    try:
        project.clean_fields()
    except ValidationError:
        raise Problem(
            "A project's short name has up to 64 letters, digits, dots, hyphens and underscores."
        ) from None
    return project
