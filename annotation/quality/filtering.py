"""A set of items, as the page, the API, the commands and exports all name it: by a query string."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl, urlencode

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from pydantic import AfterValidator, ConfigDict, Field, model_validator

from annotation.core.problems import Problem, storable
from annotation.core.search import searchable
from annotation.core.shapes import Shape, validate
from annotation.core.text import check_characters
from annotation.kinds.judgments import Status
from annotation.privacy.pseudonyms import name_behind
from annotation.projects.models import Item, Project, SourceType
from annotation.quality.json_lookups import HasEntry, HasField, Part
from annotation.quality.models import Decision, Flag
from annotation.work.models import ANSWERED, Assignment, Suggestion

_SEARCHED_LENGTH = 200
MOST_IDS = 2000

Words = Annotated[str, AfterValidator(check_characters)]
RowId = Annotated[int, Field(ge=0, le=10**15)]
RowIds = Annotated[str, Field(pattern=r"^[0-9]{1,15}(,[0-9]{1,15})*$", max_length=MOST_IDS * 8)]


class ItemFilter(Shape):
    """An item must meet every field that is given."""

    model_config = ConfigDict(strict=False, extra="forbid", frozen=True, use_attribute_docstrings=True)

    q: Words | None = None
    """Words that must all occur in its texts, id or group, in any width, case or kana type."""
    key: Words | None = None
    """The imported id, or its pseudonym."""
    ids: RowIds | None = None
    """Items' numbers, as in their addresses, with commas between them."""
    split: Literal["train", "dev", "test"] | None = None
    status: Literal["labelled", "waiting", "disputed", "flagged", "gold", "withdrawn"] | None = None
    """Withdrawn items are found only by asking for them here."""
    intent: Words | None = None
    """The intent in its label."""
    slot: Words | None = None
    """The name of a slot in its label."""
    member: RowId | None = None
    """Someone who answered it."""
    source: SourceType | None = None
    """The source of its final label, of an answer that counts, or of a suggestion."""
    import_id: RowId | None = None
    """The import that brought it."""
    meta_key: Words | None = None
    """A field that its metadata has."""
    meta_value: Words | None = None
    """That field's value, exactly."""

    @model_validator(mode="after")
    def _value_has_a_key(self) -> Self:
        if self.meta_value is not None and self.meta_key is None:
            raise Problem("A metadata value needs the name of its field.").at(field="meta_key")
        return self

    @classmethod
    def of(cls, fields: Mapping[str, object]) -> Self:
        """From those of the fields that are a filter's, and not left empty."""
        return validate(cls, {name: fields[name] for name in cls.model_fields if fields.get(name)})

    @classmethod
    def parse(cls, address: str, split: str | None = None) -> Self:
        """From a query string, or the whole address of a list of items. `split` beats its own."""
        is_whole = address.startswith(("http://", "https://", "/", "?"))
        try:
            query = address.partition("?")[2] if is_whole else address
            fields = dict(parse_qsl(query, keep_blank_values=True, errors="strict"))
        except UnicodeError:
            raise Problem("The filter is not in UTF-8. Copy it again from the address.") from None
        for name in sorted(fields.keys() - cls.model_fields.keys() - {"page", "page_size"}):
            problem = Problem("This is not one of the fields: {known}.", known=", ".join(cls.model_fields))
            raise problem.at(field=storable(name[:40]))
        return cls.of(fields | {"split": split or fields.get("split")})

    @property
    def query(self) -> str:
        return urlencode(self.model_dump(mode="json", exclude_none=True))

    @property
    def reads_labels(self) -> bool:
        """Whether it finds items by their stored scores, which follow the answers by a few seconds."""
        return bool(self.status or self.intent or self.slot)

    def items_of(self, project: Project) -> QuerySet[Item]:
        """In import order."""
        exact = {"split": self.split, "origin": self.import_id}
        found = Item.objects.filter(project=project, withdrawn=self.status == "withdrawn")
        if self.ids:
            found = found.filter(pk__in=self.ids.split(","))
        found = found.filter(**{name: value for name, value in exact.items() if value is not None})
        for word in searchable((self.q or "")[:_SEARCHED_LENGTH]).split():
            found = found.filter(search_text__contains=word)
        if self.key is not None:
            found = found.filter(key=name_behind(project, self.key))
        if self.status == "flagged":
            found = found.filter(pk__in=Flag.objects.filter(is_open=True).values("item"))
        elif self.status == "gold":
            found = found.filter(pk__in=project.gold.values("item"))
        elif self.status and self.status != "withdrawn":
            not_scored = Q(score=None) if self.status == Status.WAITING else Q()
            found = found.filter(Q(score__status=self.status) | not_scored)
        if self.intent is not None:
            found = found.filter(HasField("score__label", "intent", self.intent))
        if self.slot is not None:
            found = found.filter(HasEntry(Part("score__label", "slots"), "label", self.slot))
        if self.member is not None:
            found = found.filter(assignments__member=self.member, assignments__state__in=ANSWERED)
        if self.source:
            found = found.filter(pk__in=_labelled_by(project, self.source))
        if self.meta_key is not None:
            # As it is shown, so that a masked detail cannot be found by guessing it.
            shown = Coalesce(Part("masked_as", "meta"), "meta")
            found = found.filter(HasField(shown, self.meta_key, self.meta_value))
        return found.order_by("pk")


EVERYTHING = ItemFilter()


def _labelled_by(project: Project, source: SourceType) -> QuerySet[Assignment, Any]:
    answered = Assignment.objects.counted().filter(member__in=project.members.filter(source=source))
    others = (rows.filter(source=source).values("item") for rows in (Decision.objects, Suggestion.stored))
    return answered.values("item").union(*others, all=True)
