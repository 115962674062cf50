"""What calls give back: plain lists and dicts, most of which can become a DataFrame."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from marubatsu_client.connection import Json

if TYPE_CHECKING:
    from pandas import DataFrame


def _pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise ImportError("A DataFrame needs pandas: pip install pandas") from None
    return pandas


class Rows(list[Json]):
    def frame(self) -> "DataFrame":
        """A row for each. Lists and objects stay in their cells, so `add` and `correct` take it back."""
        return _pandas().DataFrame(list(self))


class Leaderboard(Json):
    """`systems`, best first; `pairs`; and `warnings`, which are worth reading."""

    def frame(self, part: str = "systems") -> "DataFrame":
        """The `systems` or the `pairs`, with columns such as `score.value` and `score.low`."""
        return _pandas().json_normalize(self[part])


class Comparison(Json):
    """Two runs on the same items: `figures`, `by_label`, and the ids that are `fixed` and `broken`."""

    def frame(self) -> "DataFrame":
        """A row for each figure. The difference is the second run's less the first's."""
        rows = [{"figure": name, **figure} for name, figure in self["figures"].items()]
        return _pandas().json_normalize(rows).set_index("figure")


@dataclass(frozen=True)
class Report:
    """What an import did."""

    added: int
    updated: int
    already_there: int
    sentences: list[str]
    """The server's own account, with whatever it left out."""
    details: Json

    @classmethod
    def of(cls, job: Json) -> Self:
        result = job["result"]
        return cls(result["added"], result["updated"], result["already_there"], job["sentences"], result)

    def __repr__(self) -> str:
        return "\n".join(self.sentences)


@dataclass(frozen=True)
class Run:
    """One training, as it stood when it was read."""

    id: int
    model: str
    state: str
    metrics: Json | None = field(repr=False)
    """On the test split. None if there is none, or until the run is done."""
    details: Json = field(repr=False)
    """All that the API says of it, such as `params` and `dev_metrics`."""

    @classmethod
    def of(cls, reply: Json) -> Self:
        return cls(reply["id"], reply["model"], reply["job"]["state"], reply["metrics"], reply)

    def __int__(self) -> int:
        return self.id
