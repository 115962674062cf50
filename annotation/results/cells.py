"""A number as a table's cell, with the address of the examples behind it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.core.splits import TEST
from annotation.core.tables import Cell
from annotation.kinds.analysis import Figure
from annotation.kinds.outcomes import Spread
from annotation.results.numbers import NOTHING, decimal, percent, points, signed
from annotation.stats.significance import Estimate
from annotation.training.models import Run


@dataclass(frozen=True)
class Examples:
    """Addresses for one run's examples, on the items that it shares with the runs `beside` it."""

    run: Run
    split: str = TEST
    beside: Sequence[Run] = ()

    def __call__(self, *key: str, only: str = "") -> str:
        return f"{self._stem}&{urlencode({'figure': key, 'only': [only] if only else []}, True)}".rstrip("&")

    @cached_property
    def _stem(self) -> str:
        others = [run.pk for run in self.beside if run != self.run]
        query = urlencode({"split": self.split, "beside": others}, doseq=True)
        return f"{reverse('examples', args=[self.run.project.slug, self.run.pk])}?{query}"


def run_cell(run: Run) -> Cell:
    return Cell(run.title, reverse("run", args=[run.project.slug, run.pk]))


def count_cell(count: float | None, url: str = "") -> Cell:
    if count is None:
        return Cell(NOTHING, numbers={"": None})
    return Cell(f"{count:,.0f}", url if count else "", {"": round(count)})


def number_cell(value: float | None, show: Callable[[float | None], str]) -> Cell:
    return Cell(show(value), numbers={"": value})


def figure_cell(figure: Figure, value: float | None, url: str = "") -> Cell:
    return estimate_cell(figure, {"value": value}, url)


def estimate_cell(
    figure: Figure, estimate: Mapping[str, Any], url: str = "", is_change: bool = False
) -> Cell:
    """`estimate` has `value`, and perhaps `low` and `high`."""
    show = (points if is_change else percent) if figure.is_percent else (signed if is_change else decimal)
    return interval_cell(estimate, show, url)


def interval_cell(estimate: Mapping[str, Any], show: Callable[[float | None], str], url: str = "") -> Cell:
    bounds = {name: estimate[name] for name in ("low", "high") if estimate.get(name) is not None}
    note = f"[{', '.join(show(bound).rstrip('%') for bound in bounds.values())}]" if bounds else ""
    value = estimate.get("value")
    return Cell(show(value), "" if value is None else url, {"": value} | bounds, note)


def spread_cell(figure: Figure, spread: Spread, url: str = "") -> Cell:
    """A mean over seeds, with their standard deviation if there are several."""
    cell = figure_cell(figure, spread["mean"], url)
    if spread["sd"] is None:
        return cell
    note = f"± {figure_cell(figure, spread['sd']).text.rstrip('%')}"
    return Cell(cell.text, cell.url, {**cell.numbers, "sd": spread["sd"]}, note)


def figure_cells(found: Mapping[str, Estimate], names: Sequence[str], examples: Examples) -> dict[str, Cell]:
    """By caption. `found` are a run's `figures`."""
    figures = examples.run.project.kind.analysis.FIGURES
    return {
        _(figures[name].caption): estimate_cell(figures[name], found.get(name, {}), examples(name))
        for name in names
    }
