"""A set of items, as the page, the API, exports and bulk actions all name it: by a query string."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal, Self
from urllib.parse import parse_qsl, urlencode

from django.db.models import Exists, Expression, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from pydantic import AfterValidator, ConfigDict, Field, model_validator

from annotation.core.problems import Problem, storable
from annotation.core.search import searchable
from annotation.core.shapes import Shape, validate
from annotation.core.splits import TRAIN
from annotation.core.text import check_characters
from annotation.kinds.judgments import Status
from annotation.privacy.pseudonyms import name_behind
from annotation.projects.models import Item, Project, SourceType
from annotation.quality.facets import has_term, may_have_term
from annotation.quality.json_lookups import HasEntry, HasField, Part
from annotation.quality.models import Decision, Doubt, Flag
from annotation.quality.similar import similar
from annotation.work.copies import has_or_shares
from annotation.work.models import ANSWERED, Assignment, Suggestion

_SEARCHED_LENGTH = 200
MOST_IDS = 2000

Words = Annotated[str, AfterValidator(check_characters)]
RowId = Annotated[int, Field(ge=0, le=10**15)]
RowIds = Annotated[str, Field(pattern=r"^[0-9]{1,15}(,[0-9]{1,15})*$", max_length=MOST_IDS * 8)]
State = Literal["labelled", "waiting", "disputed", "flagged", "gold", "withdrawn"]
Sort = Literal["disagreement", "confidence", "changed", "frequency"]
Condition = Q | Expression


class ItemFilter(Shape):
    """An item must meet every field that is given."""

    model_config = ConfigDict(strict=False, extra="forbid", frozen=True, use_attribute_docstrings=True)

    q: Words | None = None
    """Words that must all occur in its texts, id or group, in any width, case or kana type."""
    similar: Words | None = None
    """A sentence. Of the items that meet the other fields, those with the 200 texts nearest to it."""
    key: Words | None = None
    """The imported id, or its pseudonym."""
    ids: RowIds | None = None
    """Items' numbers, as in their addresses, with commas between them."""
    split: Literal["train", "dev", "test"] | None = None
    status: State | None = None
    """Withdrawn items are found only by asking for them here."""
    intent: Words | None = None
    """The intent in its label."""
    slot: Words | None = None
    """The name of a slot in its label."""
    slot_words: Words | None = None
    """Words within a span of its label, in any width, case or kana type. With `slot`, a span of that slot."""
    grade: Literal["O", "T", "X"] | None = None
    """One of its replies has this final grade, or no other grade has more of that reply's votes."""
    score_min: float | None = None
    """One of its replies scores this much or more."""
    score_max: float | None = None
    """One of its replies scores this much or less."""
    doubted: Literal["any", "intent", "slots"] | None = None
    """The part of its label that a model doubted at the last check, if it has not changed since."""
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
    sort: Sort | None = None
    """What comes first: the most disagreement, least confidence, latest change or commonest text."""

    @model_validator(mode="after")
    def _value_has_a_key(self) -> Self:
        if self.meta_value is not None and self.meta_key is None:
            raise Problem("A metadata value needs the name of its field.").at(field="meta_key")
        return self

    @classmethod
    def of(cls, fields: Mapping[str, object]) -> Self:
        """From those of the fields that are a filter's, and not left empty."""
        given = {name: fields.get(name) for name in cls.model_fields}
        return validate(cls, {name: value for name, value in given.items() if value not in (None, "")})

    @classmethod
    def parse(cls, address: str, split: str | None = None) -> Self:
        """From a query string, or the whole address of a list of items. `split` beats its own."""
        is_whole = address.startswith(("http://", "https://", "/", "?"))
        try:
            query = address.partition("?")[2].partition("#")[0] if is_whole else address
            fields = dict(parse_qsl(query, keep_blank_values=True, errors="strict"))
        except UnicodeError:
            raise Problem("The filter is not in UTF-8. Copy it again from the address.") from None
        for name in sorted(fields.keys() - cls.model_fields.keys() - {"page", "page_size"}):
            problem = Problem("This is not one of the fields: {known}.", known=", ".join(cls.model_fields))
            raise problem.at(field=storable(name[:40]))
        if fields.get("ids") == "":  # a program's empty list must not stand for every item
            raise Problem("No item is ticked.").at(field="ids")
        return cls.of(fields | {"split": split or fields.get("split")})

    @property
    def query(self) -> str:
        return urlencode(self.model_dump(mode="json", exclude_none=True), safe=",")

    @property
    def reads_labels(self) -> bool:
        """Whether it finds items by their stored scores, which follow the answers by a few seconds."""
        return any(True for _ in self._on_labels())

    def items_of(self, project: Project) -> QuerySet[Item]:
        """In import order. Only a list follows `sort`; see `sorting`."""
        items = project.items(manager="objects").filter(withdrawn=self.status == "withdrawn")
        items = items.filter(*self._on_records(project), *self._on_labels(), *self._on_work(project))
        items = items.order_by("pk")
        return similar(project, items, self.similar) if self.similar else items

    def doubts(self) -> QuerySet[Doubt]:
        """Those that still stand, of the part that is asked for."""
        return self._of_part().filter(version=F("item__version"), item__split=TRAIN)

    def _of_part(self) -> QuerySet[Doubt]:
        return (
            Doubt.objects.all() if self.doubted in (None, "any") else Doubt.objects.filter(part=self.doubted)
        )

    def _on_records(self, project: Project) -> Iterator[Condition]:
        for word in searchable((self.q or "")[:_SEARCHED_LENGTH]).split():
            yield Q(search_text__contains=word)
        if self.key is not None:
            yield Q(key=name_behind(project, self.key))
        if self.ids:
            yield Q(pk__in=self.ids.split(","))
        if self.split:
            yield Q(split=self.split)
        if self.import_id is not None:
            yield Q(origin=self.import_id)
        if self.meta_key is not None:
            # As it is shown, so that a masked detail cannot be found by guessing it.
            yield HasField(Coalesce(Part("masked_as", "meta"), "meta"), self.meta_key, self.meta_value)

    def _on_labels(self) -> Iterator[Condition]:
        if self.status == Status.WAITING:
            yield Q(score__status=self.status) | Q(score=None)
        elif self.status in (Status.LABELLED, Status.DISPUTED):
            yield Q(score__status=self.status)
        if self.intent is not None:
            yield HasField("score__label", "intent", self.intent)
        if self.slot is not None:
            yield may_have_term(self.slot) & Q(HasEntry(Part("score__label", "slots"), "label", self.slot))
        if words := searchable((self.slot_words or "")[:_SEARCHED_LENGTH]):
            yield has_term(self.slot, words)
        if self.grade:
            yield has_term(self.grade)
        if self.score_min is not None:
            yield Q(score__highest__gte=self.score_min)
        if self.score_max is not None:
            yield Q(score__lowest__lte=self.score_max)

    def _on_work(self, project: Project) -> Iterator[Condition]:
        if self.status == "flagged":
            yield Q(pk__in=Flag.objects.filter(is_open=True).values("item"))
        if self.status == "gold":
            yield Q(pk__in=project.gold.values("item"))
        if self.member is not None:
            yield has_or_shares(Assignment.objects.filter(member=self.member, state__in=ANSWERED))
        if self.source:
            yield _is_labelled_by(project, self.source)
        if self.doubted:
            own = self._of_part().filter(item=OuterRef("pk"), version=OuterRef("version"))
            yield Q(Exists(own), split=TRAIN)


EVERYTHING = ItemFilter()


def _is_labelled_by(project: Project, source: SourceType) -> Q:
    answered = Assignment.objects.counted().filter(member__in=project.members.filter(source=source))
    is_decided = Exists(Decision.objects.filter(item=OuterRef("pk"), source=source))
    return Q(is_decided) | has_or_shares(answered) | has_or_shares(Suggestion.stored.filter(source=source))
