from argparse import ArgumentParser, Namespace

from annotation.changes.models import Change
from annotation.changes.running import settle
from annotation.cli import console
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.corrections import history
from annotation.corrections.recording import scored
from annotation.corrections.undoing import undo
from annotation.results.changes import outcome

_COLUMNS = ["id", "created_at", "by", "what", "detail", "count", "state"]


class Command(console.Command):
    help = "List a project's corrections and bulk actions, newest first, or undo one"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--undo", type=int, metavar="ID", help="later work on its items is left alone")
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        if options.undo is not None:
            if not (change := project.changes.filter(pk=options.undo).first()):
                raise Problem("This project has no change {change}.", change=options.undo)
            with console.progress_bar() as progress:
                # An undo that was cut short is finished, not refused.
                undoing = change.undos.filter(finished_at=None).first() or undo(change)
                settle(project, progress)
            self.say(outcome(scored(undoing)))
        rows = [_summary(change) for change in history.corrections_of(project)]
        lines = ["\t".join("" if row[name] is None else str(row[name]) for name in _COLUMNS) for row in rows]
        self.result(options, rows, "\n".join(["\t".join(_COLUMNS), *lines]))


def _summary(change: Change) -> Json:
    return {
        **{name: getattr(change, name) for name in ("id", "operation", "count", "left_alone")},
        "what": change.caption,
        "detail": history.detail_of(change),
        "by": change.by and change.by.username,
        "state": history.standing_of(change),
        "undoes": change.undoes_id,
        "created_at": change.created_at.isoformat(timespec="seconds"),
    }
