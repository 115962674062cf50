from collections.abc import Callable, Mapping
from functools import partial

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.utils.translation import gettext as _

from annotation.core import Json
from annotation.core.splits import TEST
from annotation.core.tables import Table
from annotation.core.text import normalise
from annotation.evaluation.measuring import bring_up_to_date, metrics_in
from annotation.evaluation.studies import first_seeds
from annotation.evaluation.trials import trial
from annotation.kinds.records import Example, Prediction
from annotation.privacy.showing import Veil
from annotation.results.cells import Examples, count_cell
from annotation.training.runs import tested_runs
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.charts import Line, line_chart
from annotation.web.history import history_of
from annotation.web.pages.studies import study_or_404
from annotation.web.runs import chosen_runs, reads_stored_files
from annotation.web.tables import page_with_tables
from ranking import tables
from ranking.domain import analysis, paper
from ranking.domain.metrics import DEPTHS, MeanAveragePrecision

RUNS_BY_DEFAULT = 6

ById = Callable[[str], Example | Prediction]


@project_page(tab="dashboard")
@reads_stored_files
def dashboard(request: ProjectRequest) -> HttpResponse:
    runs = tested_runs(request.project)
    chosen = chosen_runs(request, runs, RUNS_BY_DEFAULT)
    if not chosen:
        return page(request, "annotation/no_results.html")
    bring_up_to_date(chosen)
    tried = trial(chosen, TEST)
    while not tried.ids and len(chosen) > 1 and "run" not in request.GET:
        chosen.pop()  # a run on other data must not blank the newest one's figures
        tried = trial(chosen, TEST)
    metrics = {run: metrics_in(tried, run) for run in chosen}
    floor, examples = analysis.floor(tried.ledgers[chosen[0]].totals()), Examples(chosen[0], beside=chosen)
    history, history_tables = history_of(request, TEST)
    context = {
        "history": history,
        "runs": runs,
        "chosen": chosen,
        "trial": tried,
        "any_order_is_perfect": floor["map"]["1"] == 1,
        "measured": count_cell(floor["contexts"], examples("map@1")),
        "without_correct": count_cell(floor["contexts_without_correct"], examples("without_correct")),
        "repeated": count_cell(len(tried.repeated), examples(only="repeated")),
        "chart": _chart({run.title: list(own["map"].values()) for run, own in metrics.items()}, floor),
    }
    columns = {run.title: partial(tried.prediction, run) for run in chosen}
    ranks, rank_tables = _one_context(request, tried.ids, tried.example, columns)
    made = [tables.map_table(metrics, floor), tables.figures_table(metrics), *history_tables, *rank_tables]
    return page_with_tables(request, "ranking/dashboard.html", context | ranks, made)


@project_page(tab="runs")
@reads_stored_files
def report(request: ProjectRequest, pk: int) -> HttpResponse:
    study, outcomes = study_or_404(request, pk)
    found = paper.report(outcomes)
    means = {
        arm: [each["mean"] for each in method["map"].values()] for arm, method in found["methods"].items()
    }
    context = {"study": study, "report": found, "chart": _chart(means, found["floor"])}
    first_seed = {arm: seeds[0].__getitem__ for arm, seeds in outcomes.predictions.items()}
    tested = {example["id"]: example for example in outcomes.examples[TEST]}
    ranks, rank_tables = _one_context(request, list(tested), tested.__getitem__, first_seed)
    made = [tables.paper_table(found, first_seeds(study)), *rank_tables]
    return page_with_tables(request, "ranking/report.html", context | ranks, made)


def _chart(curves: dict[str, list[float | None]], floor: MeanAveragePrecision) -> Json:
    lines = [Line(name, values) for name, values in curves.items()]
    lines.append(Line(_("Random order"), list(floor["map"].values()), is_floor=True))
    return line_chart(list(DEPTHS), lines, x_title="n", y_title="MAP@n", is_fraction=True)


def _one_context(
    request: ProjectRequest, ids: list[str], example_of: ById, predictions: Mapping[str, ById]
) -> tuple[Json, list[Table]]:
    """The context of `rank_table.html`, and its table. `predictions` are by column."""
    veil = Veil(request.project)
    if query := normalise(request.GET.get("q", "")):
        texts = request.project.kind.texts
        ids = [
            key
            for key, name in zip(ids, veil.ids(ids), strict=True)
            if query in normalise("\n".join([name, *texts(veil.texts(example_of(key)))]))
        ]
    chosen = Paginator(ids, 1).get_page(request.GET.get("page"))
    if not ids:
        return {"page": chosen}, []
    example: Example = veil.example(example_of(chosen[0]))
    columns = list(predictions)
    shown = analysis.show(example, [each(chosen[0]) for each in predictions.values()])
    context = {"page": chosen, "example": example, "columns": columns, "shown": shown}
    return context, [tables.rank_table(columns, shown)]
