"""The tables of the paper's report. A figure opens the examples of its method's first seed."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from annotation.core.tables import Cell, Row, Table
from annotation.results.cells import Examples, count_cell, spread_cell
from annotation.results.numbers import percent, points
from annotation.training.models import Run
from nlu.domain.analysis import FIGURES
from nlu.domain.metrics import OVERALL
from nlu.domain.paper import AFTER, BEFORE, Report, SlotRow

ARMS = (BEFORE, AFTER)


def paper_tables(report: Report, first_seeds: Mapping[str, Run]) -> list[Table]:
    examples = {arm: Examples(run, beside=list(first_seeds.values())) for arm, run in first_seeds.items()}

    def link(arm: str, *key: str, only: str = "") -> str:
        return examples[arm](*key, only=only) if arm in examples else ""

    def slot_row(row: SlotRow) -> Row:
        key = row["key"]
        return [
            row["name"] or _("All"),
            count_cell(row["support"], link(AFTER, *key)),
            *(count_cell(row["unknown"][arm]) for arm in ARMS),
            *(spread_cell(FIGURES["f1"], row["f1"][arm], link(arm, *key)) for arm in ARMS),
            Cell(points(row["change"]), link(AFTER, *key, only="changed"), {"": row["change"]}),
        ]

    def slot_rows(rows: list[SlotRow]) -> list[Row]:
        return list(map(slot_row, rows + report["all_slots"]))

    methods: list[Row] = [
        [
            arm,
            count_cell(own["seeds"]),
            *(spread_cell(FIGURES[name], own[name], link(arm, name)) for name in OVERALL),
        ]
        for arm, own in report["methods"].items()
    ]
    unknown: list[Row] = [
        [_("Overall"), *(_share(report["unknown_rate"][arm]) for arm in ARMS)],
        [_("Inside slots"), *(_share(report["unknown_rate_in_slots"][arm]) for arm in ARMS)],
    ]
    intents: list[Row] = [
        [row["intent"], count_cell(row["count"]), _share(row["share"]), row["example"][:120]]
        for row in report["intents"]
    ]
    by_arm = [f"{caption} ({arm})" for caption in (_("Unknown words"), "F1") for arm in ARMS]
    slot_columns = [_("Slot"), _("Support"), *by_arm, _("Change")]
    headline = [_(FIGURES[name].caption) for name in OVERALL]
    return [
        Table("methods", _("Random against word2vec"), ["", _("Seeds"), *headline], methods),
        Table("unknown", _("Unknown words"), ["", *ARMS], unknown),
        Table("slots", _("By slot"), slot_columns, slot_rows(report["slots"])),
        Table("slots_by_intent", _("By intent and slot"), slot_columns, slot_rows(report["slots_by_intent"])),
        Table(
            "intents",
            _("Intents in all splits"),
            [_("Intent"), _("Items"), _("Share"), _("Example")],
            intents,
        ),
    ]


def _share(fraction: float | None) -> Cell:
    return Cell(percent(fraction), numbers={"": fraction})
