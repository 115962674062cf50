"""Which kind of project some files are for, so that a client can create it as the command does."""

from pydantic import Field

from annotation.api.bodies import File, Upload
from annotation.api.operations import Call, operation
from annotation.api.replies import Reply
from annotation.core import Json
from annotation.core.problems import storable
from annotation.datasets.formats import plan_reading
from annotation.datasets.records import recognise_kind
from annotation.files.formats import ReadOptions
from annotation.files.sources import Source
from annotation.jobs import storage
from annotation.projects.rights import require_creator


class Unplaced(Upload):
    """As for an import."""

    files: list[File] = Field(min_length=1)
    format: str | None = None
    columns: dict[str, str] = {}
    options: dict[str, str | int | list[str]] = {}


class Recognised(Reply):
    kind: str


@operation(Recognised)
def recognise(call: Call, body: Unplaced) -> Json:
    """The kind of project that these files need, if your account may create one. Nothing is stored."""
    require_creator(call.user)
    told = {name: each if isinstance(each, list) else [str(each)] for name, each in body.options.items()}
    options = ReadOptions(columns=body.columns, told=told)
    with storage.scratch() as folder:
        sources = []
        for number, file in enumerate(body.files):
            with (path := folder / str(number)).open("wb") as copy:
                copy.writelines(file.chunks())
            sources.append(Source(path, storable(file.name)))
        return {"kind": recognise_kind(plan_reading(sources, body.format, None, options)).name}
