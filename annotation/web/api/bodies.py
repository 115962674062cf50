"""What a request may hold."""

from typing import Annotated, Any, TypeVar, get_origin
from uuid import UUID

from django import forms
from django.core.files.uploadedfile import UploadedFile
from pydantic import ConfigDict, InstanceOf, Strict, WithJsonSchema, model_validator
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request

from annotation.domain import Json
from annotation.domain.problems import Problem, storable
from annotation.domain.shapes import MAX_DEPTH, S, Shape, check_storable, validate

File = Annotated[InstanceOf[UploadedFile], WithJsonSchema({"type": "string", "format": "binary"})]

F = TypeVar("F", bound=forms.BaseForm)


class Submission(Shape):
    request_id: Annotated[UUID, Strict(False)]
    answer: Json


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
        return self.model_dump(exclude_none=True)


class Query(Body):
    """Its values arrive as text."""

    model_config = ConfigDict(strict=False)


class Upload(Query):
    """A multipart form."""


def read_body(request: Request, shape: type[S]) -> S:
    try:
        return validate(shape, request.data)
    except RecursionError:
        raise Problem("The JSON is nested more than {limit} levels deep.", limit=MAX_DEPTH) from None


def read_fields(sent: Any, shape: type[S]) -> S:
    """From a query or a multipart form, where a list is a name that comes several times."""
    lists = {name for name, field in shape.model_fields.items() if get_origin(field.annotation) is list}
    names = [name for name in sent if name not in ("page", "page_size")]
    return validate(shape, {name: sent.getlist(name) if name in lists else sent[name] for name in names})


def checked(form: F) -> F:
    """A page's form, so that the API accepts and refuses just what the page does."""
    for name, errors in form.errors.items():
        raise ValidationError({"field": "" if name == "__all__" else name, "detail": errors[0]})
    return form


def changed(form: forms.BaseForm, changes: Json) -> Json:
    """What a page would post from this unbound form after these changes."""
    for name in changes.keys() - form.fields.keys():
        raise Problem("This is not one of the fields: {known}.", known=", ".join(form.fields)).at(field=name)
    return {field.name: field.value() for field in form} | changes
