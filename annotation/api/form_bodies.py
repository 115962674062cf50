"""Bodies made from forms. A request's fields and limits are declared in its form, which alone checks them."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Annotated, Any, ClassVar, TypeVar

from django import forms
from django.core import validators
from pydantic import Field, create_model
from pydantic.json_schema import SkipJsonSchema

from annotation.api.bodies import Body, File, Id
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.forms.base import ManyFilesField
from annotation.forms.filling import F, fill

# The first that fits gives the type. Text serves for the others.
_TYPES: dict[type[forms.Field], Any] = {
    ManyFilesField: list[File],
    forms.FileField: File,
    forms.ModelMultipleChoiceField: list[Id],
    forms.BooleanField: bool,
    forms.DecimalField: float | str,
    forms.FloatField: float,
    forms.IntegerField: int,
}
_NOT_GIVEN = Annotated[None, SkipJsonSchema()]
_LIMITS: dict[type, tuple[str, Callable[..., Any]]] = {
    validators.MinValueValidator: ("minimum", max),
    validators.MaxValueValidator: ("maximum", min),
    validators.MaxLengthValidator: ("maxLength", min),
}


class FormBody(Body):
    """`fields_of` gives it a form's fields. It declares only those that the form lacks."""

    form_names: ClassVar[dict[str, str]]
    """The form's name for each of those fields."""

    def fill(self, form: F, *others: forms.BaseForm, **defaults: Any) -> F:
        """Check unbound forms, each with its share of these values, and give the first."""
        given = {
            self.form_names[name]: value for name, value in self.given.items() if name in self.form_names
        }
        elsewhere = {name for other in others for name in other.fields} - form.fields.keys()
        try:
            for other in others:
                fill(other, {name: value for name, value in given.items() if name in other.fields})
            return fill(form, defaults | {name: given[name] for name in given.keys() - elsewhere})
        except Problem as problem:
            own_names = {theirs: own for own, theirs in self.form_names.items()}
            problem.field = own_names.get(problem.field, problem.field)
            raise


B = TypeVar("B", bound=FormBody)


def fields_of(
    *sources: Any,
    optional: Collection[str] | bool = (),
    renamed: Mapping[str, str] = {},
) -> Callable[[type[B]], type[B]]:
    """Add these forms' fields to a body. `optional` names those that its handler fills in, or is all."""

    def add_fields(body: type[B]) -> type[B]:
        added: Json = {}
        names = dict(getattr(body, "form_names", {}))
        for form in sources:
            for name, field in form.base_fields.items():
                is_optional = optional if isinstance(optional, bool) else name in optional
                names[renamed.get(name, name)] = name
                added[renamed.get(name, name)] = _declare(form, name, field, is_optional)
        # It has no source in which pydantic could find docstrings, and the search takes seconds.
        config = {"use_attribute_docstrings": False}
        made = create_model(
            body.__name__, __base__=body, __doc__=body.__doc__, __cls_kwargs__=config, **added
        )
        made.form_names = names
        return made

    return add_fields


def _declare(form: Any, name: str, field: forms.Field, is_optional: bool) -> tuple[Any, Any]:
    sort = next((sort for fitting, sort in _TYPES.items() if isinstance(field, fitting)), str)
    describe = partial(_describe, form, name, field, is_optional)  # late, when the kinds and texts are loaded
    if field.required and field.initial is None and not is_optional:
        return sort, Field(json_schema_extra=describe)
    return sort | _NOT_GIVEN, Field(None, json_schema_extra=describe)


def _describe(form: Any, name: str, field: forms.Field, is_optional: bool, schema: Json) -> None:
    schema.pop("default", None)
    if field.initial is not None and not is_optional:
        schema["default"] = field.initial
    if field.help_text:
        schema["description"] = str(field.help_text)
    if isinstance(field, forms.DateField):
        schema["format"] = "date"
    if isinstance(field, forms.ChoiceField) and schema.get("type") == "string":
        offered: Any = field.choices
        if choices := [value for value, _caption in offered if value]:
            schema["enum"] = choices
    rules: list[Any] = [*field.validators, *_stored_rules(form, name)]
    for rule in rules:
        if type(rule) in _LIMITS:
            key, tighter = _LIMITS[type(rule)]
            limit = rule.limit_value if isinstance(rule.limit_value, int) else float(rule.limit_value)
            schema[key] = tighter(limit, schema.get(key, limit))


def _stored_rules(form: Any, name: str) -> list[Any]:
    """A model's validators are not copied into its form's fields."""
    if issubclass(form, forms.ModelForm) and name not in form.declared_fields:
        return form.Meta.model._meta.get_field(name).validators
    return []
