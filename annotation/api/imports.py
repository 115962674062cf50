"""Files in."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from rest_framework import serializers

from annotation.api.bodies import Upload
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.jobs import ImportReport, JobSerializer
from annotation.api.operations import Call, operation
from annotation.api.replies import Reply, typed
from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.datasets import previewing, uploads
from annotation.datasets.formats import questions_of
from annotation.datasets.undoing import queue_undo
from annotation.forms.data import PoolForm, ReadingForm, UploadForm
from annotation.forms.filling import changed_options
from annotation.jobs.models import Job
from annotation.mining import building
from annotation.projects.models import Import


class ImportSerializer(serializers.ModelSerializer):
    files = typed(list[str])
    report = typed(ImportReport, allow_null=True)

    class Meta:
        model = Import
        fields = ["id", "stage", "files", "report", "created_at"]


class PreviewColumn(Reply):
    key: str
    heading: str
    role: str
    cells: list[str]


class PreviewQuestion(Reply):
    choices: list[str]
    many: bool
    default: list[str]


class PreviewDifference(Reply):
    id: str
    part: str
    old: str
    new: str


class Preview(Reply):
    formats: list[str]
    encodings: list[str]
    columns: list[PreviewColumn]
    roles: list[str]
    """Those that a column may have."""
    records: int
    """How many were read."""
    labels: dict[str, list[tuple[str, int]]]
    """The names of each sort, with their counts."""
    notes: list[str]
    questions: dict[str, PreviewQuestion]
    """What `options` may settle."""
    updated: int
    """With `update`, how many items the records that were read would change."""
    differences: list[PreviewDifference]
    """The first of those changes."""
    conflicts: list[str]
    problem: str | None


@fields_of(UploadForm, ReadingForm, renamed={"uploads": "files"})
class Files(FormBody, Upload):
    """Without a `format`, it is recognised from the content."""

    has_header: bool = True
    columns: dict[str, str] = {}
    """A role for each column of a table that the preview gives the wrong one, by the column's `key`."""
    options: dict[str, str | int | list[str]] = {}
    """A choice, or several, for any of the preview's `questions`, by its name."""


@fields_of(PoolForm)
class Logs(Files):
    settings: Json = {}


@operation(ImportSerializer, paged=True)
def all_imports(call: Call) -> QuerySet[Import]:
    """The imports, newest first."""
    return call.project.imports.order_by("-pk")


@operation(Preview)
def preview(call: Call, body: Files) -> Json:
    """What an import would make of the beginning of the files. Nothing is stored."""
    choices, upload = _choices(call, body), uploads.receive(call.project, body.given["files"])
    try:
        with uploads.sources_of(upload) as sources:
            shown = previewing.preview(call.project, sources, choices)
    finally:
        uploads.discard(upload)
    known = questions_of([call.project.kind])
    return {
        **{name: getattr(shown, name) for name in ("formats", "encodings", "records", "labels")},
        "columns": [column._asdict() for column in shown.columns],
        "updated": shown.report.updated,
        "differences": [each.in_words(gettext) for each in shown.differences],
        "conflicts": shown.report.conflicts,
        "roles": list(shown.roles),
        "notes": shown.notes(gettext),
        "questions": {
            name: {
                "choices": [*known[name].choices, *asked.found],
                "many": known[name].many,
                "default": asked.default,
            }
            for name, asked in shown.asked.items()
            if name in known
        },
        "problem": shown.problem and shown.problem.render(gettext),
    }


@operation(JobSerializer, status=202)
def start(call: Call, body: Files) -> Job:
    """Import files, whole or not at all. The job's result is the report."""
    choices = _choices(call, body)
    return uploads.queue_import(
        uploads.receive(call.project, body.given["files"]), choices | {"by": call.user.pk}
    )


@operation(JobSerializer, status=202)
def mine(call: Call, body: Logs) -> Job:
    """Build contexts from chat logs, and mine their candidates."""
    if not (miner := call.project.kind.formats.MINER):
        raise Problem("This kind of project has no candidates to mine.")
    with located(field="settings"):
        settings = changed_options(miner.Settings(), body.settings)
    choices, given = _choices(call, body), body.given
    upload = uploads.receive(call.project, given["files"])
    return building.queue_mining(upload, choices, miner.Settings(**settings), given.get("pool"))


@operation(JobSerializer, status=202)
def undo(call: Call, pk: int) -> Job:
    """Take an import back, while no one has labelled it."""
    origin = get_object_or_404(call.project.imports, pk=pk)
    return queue_undo(origin, call.user)


def _choices(call: Call, body: Files) -> Json:
    form = body.fill(ReadingForm(None, call.project.kind), UploadForm(), PoolForm())
    known = questions_of([call.project.kind])
    for name in body.options.keys() - known.keys():
        problem = Problem("This is not one of the fields: {known}.", known=", ".join(known))
        raise problem.at(field=f"options.{name[:40]}")
    told = {name: each if isinstance(each, list) else [str(each)] for name, each in body.options.items()}
    return form.choices() | {"has_header": body.has_header, "columns": body.columns, "told": told}
