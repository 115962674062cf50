"""What seats and imports ask of a kind whose items have several parts, such as the replies to a context."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Protocol

from annotation.core import Json
from annotation.kinds.judgments import Judgments
from annotation.kinds.records import Answer, Content, Layout


class Parts(Protocol):
    """A kind's `domain.parts` module. A part goes by its id.

    Most items go whole to `overlap` people. In one that `counts_apart`, each part is owed that many votes,
    and a person is shown only the parts that are owed one and that they have not judged.
    """

    @property
    def KEYS(self) -> Sequence[str]:
        """Content that counts apart has one of these keys, so the database can pass over the rest."""

    def counts_apart(self, content: Content) -> bool: ...

    def owed(self, judgments: Judgments, held: Iterable[Layout], overlap: int, rules: Any) -> dict[str, int]:
        """The votes that each part lacks, if any, once those who hold these layouts have answered."""

    def covered(self, content: Content, answer: Answer) -> set[str]:
        """The parts that an answer judges."""

    def lay_out(
        self, judgments: Judgments, wanted: Collection[str], rules: Any, earlier: Layout | None
    ) -> Layout:
        """Of those parts: `earlier`, if it shows them. Its `stratum` is the item's."""

    def join(self, earlier: Answer, later: Answer) -> Answer:
        """One person's answers on different parts as one. Where both judge a part, the later stands."""

    def place(self, key: str, content: Content) -> int:
        """Where the item stands in a random order, from 1 up; or 0 if it is handed out as it was imported."""

    def stratum(self, content: Content) -> str:
        """Each person is to get as many items of one stratum as of another. Empty for an item in none."""

    def overlap(self, key: str, overlap: int, rules: Any) -> int:
        """The project's overlap, or less if its design gives this item less."""

    def gives_away(self, key: str, content: Content) -> bool:
        """Whether the item's id tells what annotators must not know."""

    def has_own_ids(self, raw: Json) -> bool:
        """Whether a native record names its parts itself. Otherwise `parse` numbers them."""

    def extend(self, content: Content, said: Judgments, has_own_ids: bool = True) -> Judgments | None:
        """What a record says, about the stored content with the record's further parts added at its end.

        None if the record contradicts the content.
        """
