import gzip
import sys
import zipfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile

from django.conf import settings

from annotation.changes.running import settle
from annotation.cli import console
from annotation.core.problems import Problem
from annotation.core.splits import SPLITS
from annotation.datasets.delivering import deliver_now
from annotation.datasets.exporting import writer_for, writers_of
from annotation.datasets.finishing import tidy
from annotation.datasets.report import describe_losses
from annotation.files.formats import Losses, Writer
from annotation.jobs.attempts import Progress
from annotation.projects.kinds import all_kinds
from annotation.projects.models import Project
from annotation.quality.filtering import ItemFilter
from annotation.quality.merging import MERGE_METHODS
from annotation.quality.scoring import score


class Command(console.Command):
    help = "Write a project's records with their answers and labels"

    def add_arguments(self, parser: ArgumentParser) -> None:
        formats = dict.fromkeys(name for kind in all_kinds().values() for name in writers_of(kind))
        parser.add_argument("project")
        parser.add_argument("--format", choices=formats, help="default: native, unless FILE ends as another")
        parser.add_argument("--split", choices=SPLITS)
        parser.add_argument(
            "--filter",
            default="",
            metavar="QUERY",
            help="only the items that the Items page finds: its address, or such as 'intent=Weather&q=rain'",
        )
        parser.add_argument("--merge", choices=MERGE_METHODS, default=MERGE_METHODS[0])
        parser.add_argument(
            "--output",
            type=Path,
            metavar="FILE",
            help="default: standard output; .gz packs it; for seq, dbdc and dataset, a .zip or a new folder",
        )

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        format_name = options.format or _by_suffix(project, options.output)
        writer, losses = writer_for(project, format_name), Losses()
        query = ItemFilter.parse(options.filter).query
        tidy(project, Progress())
        settle(project)
        score(project)
        chunks = deliver_now(project, format_name, options.split or "", options.merge, losses, query)
        if options.output:
            _save(chunks, options.output, writer)
        else:
            self._print(chunks, writer)
        for sentence in describe_losses(losses):
            self.say(sentence)

    def _print(self, chunks: Iterator[bytes], writer: Writer) -> None:
        if writer.suffix in ("zip", "xlsx", "parquet") and (self.stdout.isatty() or not self._is_process):
            raise Problem("This format is not text. Name a file with --output.")
        for chunk in chunks:
            if self._is_process:
                sys.stdout.buffer.write(chunk)
            else:
                self.stdout.write(chunk.decode(), ending="")


def _by_suffix(project: Project, path: Path | None) -> str:
    name = path.name.removesuffix(".gz") if path else ""
    named = (
        each for each, writer in writers_of(project.kind).items() if writer.suffix not in ("json", "zip")
    )
    return next((each for each in named if name.endswith(f".{writer_for(project, each).suffix}")), "native")


def _is_new_folder(path: Path, writer: Writer) -> bool:
    """A data set's name often has a dot, as in `bot-v1.2`."""
    return writer.is_traced and path.suffix.lower() not in (".zip", ".gz") and not path.exists()


def _save(chunks: Iterator[bytes], path: Path, writer: Writer) -> None:
    """An export that fails leaves an earlier file of that name as it was."""
    try:
        with TemporaryFile(dir=settings.HOME) as whole:
            whole.writelines(chunks)
            whole.seek(0)
            if writer.suffix == "zip" and (path.is_dir() or not path.suffix or _is_new_folder(path, writer)):
                if path.is_dir() and any(path.iterdir()):
                    raise Problem("The folder is not empty.").at(file=str(path))
                path.mkdir(parents=True, exist_ok=True)
                zipfile.ZipFile(whole).extractall(path)
                return
            with gzip.open(path, "wb") if path.suffix == ".gz" else path.open("wb") as file:
                copyfileobj(whole, file)
    except OSError as error:
        problem = Problem("The file cannot be written: {reason}.", reason=error.strerror)
        raise problem.at(file=str(path)) from None
