"""Checking the shape of JSON from outside, with errors that name the field and can be translated."""

import math
from collections.abc import Callable, Iterator
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Strict, ValidationError
from pydantic_core import ErrorDetails

from annotation.core.problems import Problem, gettext_noop, storable
from annotation.core.text import check_characters, check_name, check_text

MAX_DEPTH = 32

_MESSAGES = {
    "missing": gettext_noop("This field is required."),
    "string_type": gettext_noop("This must be text in double quotes."),
    **dict.fromkeys(
        ("int_type", "int_parsing", "int_from_float"), gettext_noop("This must be a whole number.")
    ),
    "float_type": gettext_noop("This must be a number."),
    "finite_number": gettext_noop("This must be a finite number."),
    "bool_type": gettext_noop("This must be true or false."),
    "list_type": gettext_noop("This must be a list."),
    "dict_type": gettext_noop("This must be an object."),
    "model_type": gettext_noop("This must be an object."),
    "too_short": gettext_noop("This list must not be empty."),
    "too_long": gettext_noop("This list has {actual_length} entries, and the limit is {max_length}."),
}


class Shape(BaseModel):
    model_config = ConfigDict(strict=True, extra="allow", allow_inf_nan=False)

    def unknown_fields(self) -> Iterator[str]:
        """The names of the fields that nothing reads, here and in nested lists."""
        yield from self.model_extra or ()
        for name, value in self.__dict__.items():
            if isinstance(value, list):
                for part in value:
                    yield from (f"{name}.{field}" for field in part.unknown_fields())


S = TypeVar("S", bound=Shape)


def validate(shape: type[S], raw: object, strict: bool | None = None) -> S:
    try:
        return shape.model_validate(raw, strict=strict)
    except ValidationError as error:
        first = error.errors()[0]
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
        raise _as_problem(first).at(field=path.removeprefix(".")) from None


def _as_problem(error: ErrorDetails) -> Problem:
    context = error.get("ctx", {})
    if isinstance(context.get("error"), Problem):
        return context["error"]
    if error["type"] in _MESSAGES:
        return Problem(_MESSAGES[error["type"]], **context)
    return Problem("This value is not valid ({reason}).", reason=error["msg"])


def _on_text(check: Callable[[str], str]) -> BeforeValidator:
    return BeforeValidator(lambda value: check(value) if isinstance(value, str) else value)


def one_of(spellings: dict[str, str]) -> BeforeValidator:
    """Map each accepted spelling, in any letter case, to its stored form."""

    def choose(value: object) -> str:
        try:
            return spellings[str(value).strip().lower()]
        except KeyError:
            choices = ", ".join(dict.fromkeys(spellings.values()))
            raise Problem(
                "“{value}” is not one of {choices}.", value=storable(str(value)[:40]), choices=choices
            ) from None

    return BeforeValidator(choose)


def check_storable(value: Any, depth: int = 0) -> Any:
    """Refuse free-form JSON that could not be stored and exported again."""
    if depth > MAX_DEPTH:
        raise Problem("The JSON is nested more than {limit} levels deep.", limit=MAX_DEPTH)
    if isinstance(value, str):
        check_characters(value)
    elif isinstance(value, float) and not math.isfinite(value):
        raise Problem("This must be a finite number.")
    elif isinstance(value, list | dict):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            check_storable(part, depth + 1)
    return value


def _number_as_name(value: Any) -> Any:
    """People write `"id": 7`, and pandas makes it 7.0."""
    is_whole = type(value) is int or (type(value) is float and value.is_integer())
    return str(int(value)) if is_whole else value


Text = Annotated[str, _on_text(check_text)]
Name = Annotated[
    str,
    _on_text(check_name),
    BeforeValidator(_number_as_name),
]
Whole = Annotated[
    int,
    Strict(False),  # tables turn 2 into 2.0 or "2"
    BeforeValidator(lambda value: None if isinstance(value, bool) else value),
]
