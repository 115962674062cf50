"""What correcting an item's texts asks of a kind."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from annotation.core import Json
from annotation.kinds.judgments import Judgments
from annotation.kinds.records import Answer, Content, Final, Label, Layout


class Text(NamedTuple):
    """One of an item's texts, as a form shows it."""

    key: str
    caption: str
    text: str
    note: str = ""
    """In the users' own words, such as the name of a system."""


class Editing(Protocol):
    """A kind's `domain.editing` module. `said` is an answer, a gold answer or a final label."""

    QUESTION: str
    """Asks whether the answers still hold, with the `{words}` in doubt."""
    CONSEQUENCE: str
    """What happens if they do not."""

    @property
    def BLANK(self) -> Sequence[Text]:
        """The texts that a new item needs, each with a hint as its `note`."""

    @property
    def BLANK_PART(self) -> Sequence[Text]:
        """The same for a further part of an item, if it can have one. Only the first is required."""

    def texts(self, content: Content) -> list[Text]: ...

    def with_texts(self, content: Content, texts: Mapping[str, str]) -> Content:
        """By their keys. Those that are not given stay."""

    def new_record(self, texts: Mapping[str, str]) -> Json:
        """A native record from the texts of `BLANK`."""

    def new_part(self, content: Content, texts: Mapping[str, str]) -> Json:
        """A native record of that item, with one part from the texts of `BLANK_PART`."""

    def doubts(self, said: Answer | Final, old: Content, new: Content) -> list[str]:
        """The words that it judged, and that the edit changed."""

    def carry(self, said: Answer | Final, old: Content, new: Content, holds: bool) -> Any:
        """The same about the new content. Unless it `holds`, without what is in doubt."""

    def is_empty(self, said: Answer | Final) -> bool: ...

    def reopened(self, old: Content, new: Content) -> Content:
        """The new content, marked so that people are asked again about what changed."""

    def carry_layout(self, layout: Layout, old: Content, new: Content) -> Layout:
        """With any label that it shows moved onto the new content."""

    def fits(self, layout: Layout, content: Content) -> bool:
        """Whether the content has all that the layout shows."""

    # For an import that updates

    def completed(self, raw: Json, stored: Callable[[], Content]) -> Json:
        """A native record with a known id, with the texts that it leaves out. It is not yet checked."""

    def as_final(self, raw: Json) -> Json:
        """The native record, with the labels beside its votes marked as final."""

    def unnamed(self, raw: Json) -> list[int]:
        """The places of a checked record's parts that have no id of their own."""

    def updated(self, stored: Judgments, said: Judgments, unnamed: Collection[int]) -> Judgments:
        """The stored content as a record corrects it, with what the record says under the stored ids."""

    def overlaid(self, stored: Final | None, given: Final, agreed: Label | None, rules: Any) -> Final | None:
        """What `given` leaves out stays. Where it only repeats `agreed`, it makes nothing final."""

    def outline(self, content: Content, final: Final | None) -> object:
        """All that an update can change, as JSON without ids, which may hold a masked detail."""

    def in_words(self, content: Content, label: Final | Label, rules: Any) -> list[Text]:
        """Each part of a label, for setting two side by side."""
