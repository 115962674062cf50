"""The tables of the dashboard."""

from collections.abc import Callable
from typing import Literal

from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.core.splits import TRAIN
from annotation.core.tables import Cell, Row, Table
from annotation.kinds.analysis import Tally
from annotation.projects.models import Project
from annotation.quality.filtering import ItemFilter
from annotation.results.cells import Examples, count_cell, figure_cell
from annotation.results.numbers import NOTHING
from nlu.domain.analysis import FIGURES, SLOT_ERRORS
from nlu.domain.metrics import INTENT_FIGURES, SLOT_FIGURES, by_label

COLUMNS = ("name", "precision", "recall", "f1", "support")
CONFUSIONS_SHOWN = 10
WEAKEST_SHOWN = 5
_FIGURES_OF = {"slot": SLOT_FIGURES, "intent": INTENT_FIGURES}


def _training_items(what: str, name: str) -> ItemFilter:
    return ItemFilter.of({what: name, "split": TRAIN})


def _address(project: Project, found: ItemFilter) -> str:
    return f"{reverse('items', args=[project.slug])}?{found.query}"


def weakest_table(totals: Tally, examples: Examples) -> Table:
    """The slots and intents with the lowest F1, each with the training items that it has now."""
    project, captions = examples.run.project, {"slot": _("Slot"), "intent": _("Intent")}
    scored = [
        (own["f1"], -own["support"], what, name)
        for what, figures in _FIGURES_OF.items()
        for name, own in by_label(totals, figures).items()
        if own["f1"] < 1
    ]
    rows: list[Row] = []
    for f1, minus_support, what, name in sorted(scored)[:WEAKEST_SHOWN]:
        found, figure = _training_items(what, name), _FIGURES_OF[what][-1]
        rows.append(
            [
                Cell(name, _address(project, found)),
                captions[what],
                figure_cell(FIGURES[figure], f1, examples(figure, name)),
                count_cell(-minus_support),
                count_cell(found.items_of(project).count(), _address(project, found)),
            ]
        )
    columns = [_("Name"), _("Type"), "F1", _("Support"), _("Training items now")]
    return Table("weakest", _("The weakest labels"), columns, rows)


def labels_table(
    what: Literal["slot", "intent"],
    totals: Tally,
    examples: Examples,
    sort: str,
    sorted_by: Callable[[str], str],
) -> Table:
    """`sort` is one of COLUMNS, with a minus for the greatest first. `sorted_by` gives an address."""
    figures = _FIGURES_OF[what]
    rows = [
        [
            Cell(name, _address(examples.run.project, _training_items(what, name))),
            *(
                figure_cell(
                    FIGURES[figure], value, examples(figure, name) if (figure, name) in totals else ""
                )
                for figure, value in zip(figures, (own["precision"], own["recall"], own["f1"]), strict=True)
            ),
            count_cell(own["support"], examples(figures[1], name)),
        ]
        for name, own in by_label(totals, figures).items()
    ]
    at = COLUMNS.index(sort.removeprefix("-"))
    rows.sort(
        key=lambda row: (row[at].numbers.get("") or 0, "" if at else row[0].text),
        reverse=sort.startswith("-"),
    )
    heading, title = (_("Slot"), _("By slot")) if what == "slot" else (_("Intent"), _("By intent"))
    captions = (heading, _("Precision"), _("Recall"), "F1", _("Support"))
    columns = [
        Cell(
            caption,
            sorted_by(f"-{name}" if sort == name else name),
            order={name: "ascending", f"-{name}": "descending"}.get(sort, ""),
        )
        for name, caption in zip(COLUMNS, captions, strict=True)
    ]
    return Table(f"{what}s", title, columns, rows)


def errors_table(totals: Tally, examples: Examples) -> Table:
    def counts(*slot: str) -> list[Cell]:
        return [count_cell(_count(totals, error, *slot), examples(error, *slot)) for error in SLOT_ERRORS]

    faults = {
        slot: sum(_count(totals, error, slot) for error in SLOT_ERRORS) for slot in _labels(totals, "f1")
    }
    rows: list[Row] = [
        [slot, *counts(slot)] for slot in sorted(faults, key=lambda slot: -faults[slot]) if faults[slot]
    ]
    columns = [_("Slot"), *(_(FIGURES[error].caption) for error in SLOT_ERRORS)]
    return Table("errors", _("Slot errors by type"), columns, [[_("All"), *counts()], *rows])


def confusion_table(totals: Tally, examples: Examples) -> Table:
    """True intents down, predicted ones across."""
    true = _labels(totals, "intent_recall")
    predicted = true + sorted({key[2] for key in totals if key[0] == "confusion"} - set(true))
    none = Cell(numbers={"": 0})

    def cell(*pair: str) -> Cell:
        count = _count(totals, "confusion", *pair)
        return count_cell(count, examples("confusion", *pair)) if count else none

    rows: list[Row] = [[intent, *(cell(intent, other) for other in predicted)] for intent in true]
    columns = [_("True \\ predicted"), *(intent or NOTHING for intent in predicted)]
    return Table("confusion", _("Intent confusion matrix"), columns, rows)


def confusions_table(totals: Tally, examples: Examples) -> Table:
    wrong = [key for key in totals if key[0] == "confusion" and key[1] != key[2]]
    rows: list[Row] = [
        [key[1], key[2] or NOTHING, count_cell(_count(totals, *key), examples(*key))]
        for key in sorted(wrong, key=lambda key: -_count(totals, *key))[:CONFUSIONS_SHOWN]
    ]
    columns = [_("True intent"), _("Predicted intent"), _("Items")]
    return Table("confusions", _("The most frequent confusions"), columns, rows)


def _labels(totals: Tally, name: str) -> list[str]:
    return sorted(key[1] for key in totals if key[0] == name)


def _count(totals: Tally, *key: str) -> float:
    return totals.get(key, (0, 0))[1]
