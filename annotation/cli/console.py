"""What all commands share: set-up, errors without a traceback, progress bars and output."""

import atexit
import json
import os
import shutil
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NoReturn

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from annotation.cli.installation import prepare
from annotation.core import Json
from annotation.core.problems import Problem, storable
from annotation.core.shapes import check_storable
from annotation.files.sources import Source
from annotation.forms.training import RunForm
from annotation.jobs.attempts import Progress, ProgressState, Stopped
from annotation.jobs.outages import outage
from annotation.projects.members import live_projects
from annotation.projects.models import Project

_DJANGO_OPTIONS = {"--version", "--verbosity", "--settings", "--pythonpath", "--no-color", "--force-color"}


class Command(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {*_DJANGO_OPTIONS, "--traceback"}
    _is_process = False

    def run(self, options: Namespace) -> None:
        raise NotImplementedError

    def run_from_argv(self, argv: list[str]) -> None:
        self._is_process = True
        # A terminated command ends as an interrupted one does: child stopped, job marked, nothing half-saved.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        for stream in (sys.stdout, sys.stderr):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
        try:
            super().run_from_argv(argv)
            sys.stdout.flush()
        except BrokenPipeError:  # as in `marubatsu export … | head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            check_storable([value for value in options.values() if isinstance(value, str | list)])
            if self._is_process:  # code that calls a command has set itself up
                prepare()
            self.run(Namespace(**options))
        except Problem as problem:
            self._fail(storable(str(problem)), status=1)
        except (Stopped, KeyboardInterrupt):
            self._fail("Cancelled.", status=130)
        except Exception as error:
            if cause := outage(error):
                self._fail(f"{cause} ({str(error).strip()})", status=1)
            raise

    def _fail(self, message: str, status: int) -> NoReturn:
        if not self._is_process:
            raise CommandError(message, returncode=status) from None
        self.stderr.write(message)  # Django would put "CommandError:" before the file and line
        sys.exit(status)

    def say(self, message: str) -> None:
        self.stderr.write(message, style_func=str)

    def result(self, options: Namespace, document: object, text: str) -> None:
        self.stdout.write(json.dumps(document, ensure_ascii=False, allow_nan=False) if options.json else text)


def source(name: str) -> Source:
    """A file argument. A pipe is copied first, since readers open a file more than once."""
    path = Path(name)
    if not (path.is_fifo() or path.is_char_device() or name == "-"):
        return Source.at(path)
    with (
        NamedTemporaryFile(delete=False) as copy,
        sys.stdin.buffer if name == "-" else path.open("rb") as pipe,
    ):
        atexit.register(os.unlink, copy.name)
        shutil.copyfileobj(pipe, copy)
    return Source(Path(copy.name), name)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def add_set(parser: ArgumentParser, what: str) -> None:
    def pair(text: str) -> list[str]:
        name, equals, value = text.partition("=")
        if not equals:
            raise ArgumentTypeError(f"“{text}” is not KEY=VALUE")
        return [name.strip(), value]

    parser.add_argument("--set", type=pair, action="append", default=[], metavar="K=V", help=f"change {what}")


def add_seed(parser: ArgumentParser) -> None:
    add_field(parser, RunForm, "seed")


def add_field(parser: ArgumentParser, form: Any, name: str, **details: Any) -> None:
    """An option with the default and the limits that it has in a page's form."""
    field = form.base_fields[name]

    def clean(text: str) -> Any:
        try:
            return field.clean(text)
        except ValidationError as error:
            raise ArgumentTypeError(error.messages[0]) from None

    parser.add_argument(f"--{name}", type=clean, default=field.initial, **details)


def find_project(slug: str) -> Project:
    if project := live_projects().filter(slug=slug).first():
        return project
    known = ", ".join(live_projects().values_list("slug", flat=True)) or "—"
    raise Problem("There is no project “{slug}”. There are: {known}.", slug=slug, known=known)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere a line for each stage. Each epoch gets a line in both."""
    shown: Json = {"stage": None, "curves": []}
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1.0, bar_format=layout, leave=False, disable=None, miniters=0) as bar:

        def watch(state: ProgressState) -> None:
            if not state.get("curves"):
                shown["curves"] = []  # the next run of a study, or this one again on the CPU
            if state.get("stage") != shown["stage"]:
                bar.set_description_str(state["stage"])
                if bar.disable:
                    bar.write(f"{state['stage']}…", file=sys.stderr)
            for point in state.get("curves", [])[len(shown["curves"]) :]:
                bar.write("  ".join(f"{name} {value:.4g}" for name, value in point.items()), file=sys.stderr)
            shown.update(state)
            bar.update((state.get("fraction") or 0) - bar.n)

        yield Progress(watch)


@contextmanager
def opened(path: Path | None) -> Iterator[File | None]:
    """A file named on the command line, as if it had been uploaded."""
    if path is None:
        yield None
        return
    try:
        file = path.open("rb")
    except OSError as error:
        raise Problem("The file cannot be read: {reason}.", reason=error.strerror).at(
            file=str(path)
        ) from None
    with file:
        yield File(file, name=str(path))
