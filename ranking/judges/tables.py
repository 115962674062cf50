"""The tables of a judge's page. Each title says that the judge's figures are model-labelled."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from annotation.core.tables import Cell, Row, Table
from annotation.results.cells import count_cell
from annotation.results.numbers import decimal, percent, signed
from ranking.domain.rules import SYMBOLS
from ranking.judges.comparing import Alpha, Bias, Comparison
from ranking.judges.models import Judge


def tables_of(judge: Judge, found: Comparison) -> list[Table]:
    def table(name: str, title: str, columns: Row, rows: Sequence[Row]) -> Table:
        return Table(
            name, _("{title} ({name}, model-labelled)").format(title=title, name=judge.name), columns, rows
        )

    alphas = [
        _alpha_row(_("The judge with a person"), found["judge_alpha"]),
        _alpha_row(_("People with each other"), found["people_alpha"]),
    ]
    judged = [_("Judge: {grade}").format(grade=symbol) for symbol in SYMBOLS.values()]
    confusion: list[list[Cell | str]] = [
        [SYMBOLS[vote], *(_share_cell(count, sum(row.values())) for count in row.values())]
        for vote, row in found["confusion"].items()
    ]
    figures = [_("Replies"), _("People's score"), _("Judge's score"), _("Bias")]
    overall = [_bias_row(found["overall"], _("All"))] if found["overall"] else []
    return [
        table("alpha", _("Agreement"), ["", _("Replies"), _("Ordinal α"), _("Nominal α")], alphas),
        table("confusion", _("Confusion table"), [_("A person's vote"), *judged], confusion),
        table(
            "systems",
            _("Bias by system"),
            [_("System"), *figures],
            [*map(_bias_row, found["by_system"]), *overall],
        ),
        table(
            "lengths", _("Bias by length"), [_("Characters"), *figures], [*map(_bias_row, found["by_length"])]
        ),
    ]


def _number_cell(value: float | None, places: int = 3) -> Cell:
    return Cell(decimal(value, places), numbers={"": value})


def _share_cell(count: int, total: int) -> Cell:
    return Cell(f"{count:,}", numbers={"": count}, note=f"({percent(count / total)})" if total else "")


def _alpha_row(name: str, alpha: Alpha) -> Row:
    return [
        name,
        count_cell(alpha["replies"]),
        _number_cell(alpha["ordinal"]),
        _number_cell(alpha["nominal"]),
    ]


def _bias_row(bias: Bias, name: str = "") -> Row:
    note = "" if bias["low"] is None else f"[{signed(bias['low'], 2)}, {signed(bias['high'], 2)}]"
    numbers = {"": bias["value"], "low": bias["low"], "high": bias["high"]}
    return [
        name or bias["name"],
        count_cell(bias["replies"]),
        _number_cell(bias["people"], 2),
        _number_cell(bias["judge"], 2),
        Cell(signed(bias["value"], 2), numbers=numbers, note=note),
    ]
