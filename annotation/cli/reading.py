"""What the commands that read records share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from django.core.exceptions import ValidationError

from annotation.cli import console
from annotation.core.problems import Problem
from annotation.core.splits import SPLITS
from annotation.datasets.formats import Plan, format_names, plan_reading, questions_of
from annotation.datasets.records import recognise_kind
from annotation.files.formats import ReadOptions
from annotation.files.headers import HEADER_ROW, NO_HEADER
from annotation.projects.kinds import all_kinds
from annotation.projects.models import Project


def add_arguments(parser: ArgumentParser, files: str) -> None:
    def column(text: str) -> list[str]:
        heading, equals, role = text.rpartition("=")
        if not equals:
            raise ArgumentTypeError(f"“{text}” is not HEADING=ROLE")
        return [heading, role.strip()]

    parser.add_argument("project")
    parser.add_argument("files", nargs="+", metavar=files, type=console.source)
    parser.add_argument("--kind", choices=all_kinds(), help="default: that of the first record")
    parser.add_argument(
        "--format", choices=format_names(all_kinds().values()), help="default: recognised from the file"
    )
    parser.add_argument("--split", choices=SPLITS, help="put every record in this split")
    parser.add_argument(
        "--column",
        type=column,
        action="append",
        default=[],
        metavar="HEADING=ROLE",
        help="say what a table's column holds, such as 文=text or '#2=intent'",
    )
    parser.add_argument(
        "--no-header",
        action="append_const",
        dest=HEADER_ROW.name,
        const=NO_HEADER,
        help="the table's first row is a record",
    )
    for name, question in questions_of(all_kinds().values()).items():
        choices = "; ".join(f"{value}: {caption}" for value, caption in question.choices.items())
        about = [question.label, choices, "may be given several times" if question.many else ""]
        parser.add_argument(question.flag, dest=name, action="append", help=". ".join(filter(None, about)))
    console.add_json(parser)


def project_and_plan(options: Namespace) -> tuple[Project, Plan]:
    """A new project is not saved: a failed import must leave none behind."""
    project = Project.objects.filter(slug=options.project).first()
    if project and options.kind not in (None, project.kind_name):
        problem = Problem("“{slug}” is a {kind} project.", slug=project.slug, kind=project.kind_name)
        raise problem.at(field="--kind")
    kind = project.kind if project else all_kinds().get(options.kind)
    told = {name: getattr(options, name) for name in questions_of(all_kinds().values())}
    reading = ReadOptions(
        options.split, dict(options.column), told=told, update=getattr(options, "update", False)
    )
    plan = plan_reading(options.files, options.format, kind, reading)
    return project or _new_project(options.project, (kind or recognise_kind(plan)).name), plan


def _new_project(slug: str, kind_name: str) -> Project:
    project = Project(slug=slug, name=slug, kind_name=kind_name)
    try:
        project.clean_fields()
    except ValidationError:
        raise Problem(
            "A project's short name has up to 64 letters, digits, dots, hyphens and underscores."
        ) from None
    return project
