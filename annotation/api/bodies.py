"""What a request may hold."""

import json
from contextlib import suppress
from typing import Annotated, Any, Literal, get_origin
from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from pydantic import BeforeValidator, ConfigDict, Field, Strict, WithJsonSchema, model_validator
from rest_framework.request import Request

from annotation.core import Json
from annotation.core.problems import Problem, storable
from annotation.core.shapes import MAX_DEPTH, S, Shape, Text, check_storable, validate


def _is_file(value: object) -> object:
    if not isinstance(value, UploadedFile):
        raise Problem("This must be a file in a multipart form.")
    return value


File = Annotated[Any, BeforeValidator(_is_file), WithJsonSchema({"type": "string", "format": "binary"})]
Id = Annotated[int, Field(ge=0, le=10**15)]  # a larger one overflows in some of Django's lookups

Split = Literal["train", "dev", "test"]


class Submission(Shape):
    request_id: Annotated[UUID, Strict(False)]
    answer: Json
    revision: Annotated[int, Field(ge=0)] | None = None


class Comment(Shape):
    comment: Text


class NativeRecord(Shape):
    """`text`, or `context` and `candidates`, as in an imported file."""


class Body(Shape):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _is_known_and_storable(cls, raw: object) -> object:
        """A misspelt name must not pass for a change that was made."""
        for name, value in raw.items() if isinstance(raw, dict) else ():
            try:
                if name not in cls.model_fields:
                    raise Problem(
                        "This is not one of the fields: {known}.", known=", ".join(cls.model_fields)
                    )
                check_storable(value)
            except Problem as problem:
                raise problem.at(field=storable(name[:40])) from None
        return raw

    @property
    def given(self) -> Json:
        return self.without()

    def without(self, *names: str) -> Json:
        return {name: value for name, value in self if value is not None and name not in names}


class Query(Body):
    """Its values arrive as text."""

    model_config = ConfigDict(strict=False)


class Upload(Query):
    """A multipart form, in which an object is JSON text. One with no file may be JSON instead."""


def read_body(request: Request, shape: type[S]) -> S:
    try:
        sent = request.data
        return read_fields(sent, shape) if isinstance(sent, QueryDict) else validate(shape, sent)
    except RecursionError:
        raise Problem("The JSON is nested more than {limit} levels deep.", limit=MAX_DEPTH) from None


def read_fields(sent: QueryDict, shape: type[S]) -> S:
    """From a query or a multipart form, where a list is a name that comes several times."""
    sorts = {name: get_origin(field.annotation) for name, field in shape.model_fields.items()}
    values: Json = {}
    for name in sent.keys() - {"page", "page_size"}:
        if sent[name] == "":
            continue  # a form's field that was left empty
        values[name] = sent.getlist(name) if sorts.get(name) is list else sent[name]
        if sorts.get(name) is dict:
            with suppress(ValueError, TypeError, RecursionError):  # it is then refused as no object
                values[name] = json.loads(values[name])
    return validate(shape, values, strict=False)  # numbers and switches arrive as text
