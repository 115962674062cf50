"""The leaderboard and the plan as tables."""

from collections.abc import Callable

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from annotation.core.tables import Cell, Row, Table
from annotation.results.cells import count_cell, interval_cell
from annotation.results.numbers import NOTHING, decimal, percent, signed
from annotation.stats.significance import TAIL, Estimate
from ranking.domain.leaderboard import Pair, Standing
from ranking.systems.leaderboard import Board, sentences
from ranking.systems.planner import Plan


def board_tables(board: Board, address_of: Callable[[Pair], str] = lambda pair: "") -> list[Table]:
    """`address_of` gives the page that shows a pair side by side."""
    if not board["systems"]:
        return []
    return [
        _systems(board),
        *([_pairs(board, address_of)] if board["pairs"] else []),
        *([_slices(board)] if board["slices"] else []),
        _method(board),
    ]


def _titled(title: str, board: Board) -> str:
    """A table may be copied into a paper alone, so its own title says that a model had a part in it."""
    if not board["judge"]:
        return title
    aided = _("{title}, estimated from people's votes and the model-labelled grades of {judge}")
    return aided.format(title=title, judge=board["judge"])


def _systems(board: Board) -> Table:
    def row(each: Standing) -> Row:
        shares = (each["circle"], each["triangle"], each["cross"])
        return [
            each["name"],
            *(count_cell(count) for count in [each["replies"], *[each["labelled"]] * bool(board["judge"])]),
            score_cell(each["score"]),
            *(interval_cell(share, percent) for share in shares),
        ]

    counts = [_("Replies"), *[_("Labelled")] * bool(board["judge"])]
    columns = [_("System"), *counts, _("Mean score"), "○", "△", "×"]
    # xgettext:no-python-format
    title = _("Systems with 95% intervals")
    return Table("systems", _titled(title, board), columns, list(map(row, board["systems"])))


def _pairs(board: Board, address_of: Callable[[Pair], str]) -> Table:
    def row(pair: Pair) -> Row:
        p, gap = pair["p"], pair["difference"]["value"] or 0
        verdict = _("Could be chance")
        if p is not None and p < 2 * TAIL:
            verdict = _("{name} is better").format(name=pair["a"] if gap > 0 else pair["b"])
        return [
            pair["a"],
            pair["b"],
            count_cell(pair["contexts"], address_of(pair)),
            interval_cell(pair["difference"], lambda value: signed(value, 2)),
            Cell("< 0.001" if p is not None and p < 0.001 else decimal(p), numbers={"": p}),
            "" if p is None else verdict,
        ]

    columns = ["A", "B", _("Shared contexts"), "A − B", _("p, corrected"), _("Verdict")]
    return Table("pairs", _titled(_("Pairwise comparisons"), board), columns, list(map(row, board["pairs"])))


def _slices(board: Board) -> Table:
    names, rows = [each["name"] for each in board["systems"]], list[Row]()
    for part in board["slices"]:
        scores = {each["name"]: score_cell(each["score"]) for each in part["systems"]}
        rows.append(
            [
                _("No value") if part["value"] is None else part["value"],
                count_cell(sum(each["replies"] for each in part["systems"])),
                *(scores.get(name, Cell(NOTHING, numbers={"": None})) for name in names),
            ]
        )
    title = _titled(_("Mean score by {field}").format(field=board["by"]), board)
    return Table("slices", title, [board["by"] or "", _("Replies"), *names], rows)


def _method(board: Board) -> Table:
    systems = board["systems"]
    rows: list[Row] = [
        [caption, count_cell(count)]
        for caption, count in {
            pgettext("how many", "Systems"): len(systems),
            _("Contexts"): board["contexts"],
            _("Dialogues"): board["dialogues"],
            _("Replies"): sum(each["written"] for each in systems),
            _("Labelled"): sum(each["labelled"] for each in systems),
            _("Of them, by a final label"): board["finals"],
            _("Votes"): sum(each["votes"] for each in systems),
            _("People whose answers count"): board["people"],
        }.items()
    ]
    rows += [
        [_("Intervals"), _("95%, by the jackknife over dialogues")],
        [_("Tests"), _("Two-sided t tests over dialogues, paired where contexts are shared")],
        [_("Correction for several tests"), _("Holm's, for the number of pairs")],
    ]
    if board["judge"]:
        rows.append(
            [_("Judge"), _("{judge} (model-labelled), combined by PPI++").format(judge=board["judge"])]
        )
        for each in systems:
            saving, caption = each["judge_saving"], _("Variance that the judge removed: {name}")
            rows.append([caption.format(name=each["name"]), Cell(percent(saving), numbers={"": saving})])
    rows += ([_("Note"), sentence] for sentence in sentences([*board["warnings"], *board["notes"]]))
    return Table("comparison", _("How the systems were compared"), ["", _("Value")], rows)


def plan_table(plan: Plan) -> Table:
    rows: list[Row] = [
        [
            Cell(f"{round(each['votes_per_reply'], 1):g}", numbers={"": each["votes_per_reply"]}),
            *map(count_cell, (each["dialogues"], each["contexts"], each["votes"], each["answers"])),
            Cell(NOTHING if each["cost"] is None else f"{each['cost']:,.2f}", numbers={"": each["cost"]}),
        ]
        for each in plan["designs"]
    ]
    title = _("To tell {a} from {b} by {difference}, with a power of {power}").format(
        a=plan["a"], b=plan["b"], difference=f"{plan['difference']:g}", power=f"{plan['power']}%"
    )
    columns = [_("Votes per reply"), _("Dialogues"), _("Contexts"), _("Votes"), _("Paid answers"), _("Cost")]
    return Table("plan", title, columns, rows)


def score_cell(estimate: Estimate) -> Cell:
    return interval_cell(estimate, lambda value: decimal(value, 2))
