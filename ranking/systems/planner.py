"""What it takes to tell two systems apart, by the votes that they have so far."""

from decimal import Decimal
from typing import TypedDict

from annotation.core.problems import Problem
from annotation.projects.models import Project
from ranking.domain.leaderboard import Pair
from ranking.domain.planning import Design, Pilot, designs
from ranking.systems.leaderboard import Board, Detail

LEAST_DIALOGUES = 5


class Plan(TypedDict):
    a: str
    b: str
    difference: float
    power: int
    """In percent."""
    pairs: int
    """The number that the test is corrected for."""
    pay: float | None
    pilot_dialogues: int
    designs: list[Design]


def find_pair(board: Board, a: str, b: str) -> tuple[Pair, Detail]:
    """In either order. Whichever is not named is the best of the others."""
    names = [each["name"] for each in board["systems"]]
    for field, name in (("a", a), ("b", b)):
        if name and name not in names:
            problem = Problem(
                "“{value}” is not one of {choices}.", value=name, choices=", ".join(names) or "—"
            )
            raise problem.at(field=field)
    if a and a == b:
        raise Problem("Choose two different systems.").at(field="b")
    for pair, detail in zip(board["pairs"], board["details"], strict=True):
        if {a, b} - {""} <= {pair["a"], pair["b"]}:
            return pair, detail
    raise Problem("A comparison needs replies from two systems.")


def plan(
    project: Project, board: Board, a: str, b: str, difference: Decimal, power: int, pay: Decimal | None
) -> Plan:
    """`power` is in percent. The pay for an item is by default that of the newest campaign."""
    if pay is None:
        pay = project.campaigns.order_by("pk").values_list("rate", flat=True).last()
    price = None if pay is None else float(pay)
    pair, detail = find_pair(board, a, b)
    least, most = board["scale"]
    if difference > most - least:
        problem = Problem("No two scores differ by more than {most}.", most=f"{most - least:g}")
        raise problem.at(field="difference")
    pilot = Pilot(*detail["pilot"]) if detail["pilot"] else None
    if not pilot or pilot.dialogues < LEAST_DIALOGUES:
        raise Problem(
            "A plan needs a pilot: grade the replies of {a} and {b} in at least {least} dialogues, "
            "better 30. Their difference must not be the same in all of them.",
            a=pair["a"],
            b=pair["b"],
            least=LEAST_DIALOGUES,
        )
    pairs = len(board["pairs"])
    return {
        "a": pair["a"],
        "b": pair["b"],
        "difference": float(difference),
        "power": power,
        "pairs": pairs,
        "pay": price,
        "pilot_dialogues": pilot.dialogues,
        "designs": designs(pilot, float(difference), power / 100, pairs, price),
    }
