from django.http import HttpResponse

from annotation.core import Json
from annotation.core.splits import DEV, TEST
from annotation.core.tables import Table
from annotation.evaluation.measuring import bring_up_to_date, findings_of, totals_of
from annotation.evaluation.studies import first_seeds
from annotation.results.cells import Examples
from annotation.results.runs import figures_table, split_summary
from annotation.training.runs import tested_runs
from annotation.web.access import ProjectRequest, page, project_page
from annotation.web.charts import bar_chart
from annotation.web.history import history_of
from annotation.web.pages.studies import study_or_404
from annotation.web.runs import chosen_runs, reads_stored_files
from annotation.web.tables import page_with_tables
from nlu import tables
from nlu.domain import paper
from nlu.paper_tables import paper_tables

MOST_MATRIX_ROWS = 100  # a larger matrix is only offered as a file


@project_page(tab="dashboard")
def dashboard(request: ProjectRequest) -> HttpResponse:
    runs = tested_runs(request.project)
    chosen = chosen_runs(request, runs, by_default=1)[:1]
    if not chosen:
        return page(request, "annotation/no_results.html")
    bring_up_to_date(chosen)
    run, split, sort = (
        chosen[0],
        DEV if request.GET.get("split") == DEV else TEST,
        request.GET.get("sort", ""),
    )
    if sort.removeprefix("-") not in tables.COLUMNS:
        sort = "-support"
    totals, examples = totals_of(run, split), Examples(run, split)
    address = f"?run={run.pk}&split={split}"
    slots = tables.labels_table("slot", totals, examples, sort, lambda by: f"{address}&sort={by}#slots")
    intents = tables.labels_table("intent", totals, examples, sort, lambda by: f"{address}&sort={by}#intents")
    history, history_tables = history_of(request, split)
    matrix = tables.confusion_table(totals, examples)
    context = {
        "runs": runs,
        "run": run,
        "history": history,
        "splits": (TEST, DEV) if findings_of(run, DEV)["items"] else (TEST,),
        "summary": split_summary(run, split),
        "shows_matrix": len(matrix.rows) <= MOST_MATRIX_ROWS,
        "chart": _f1_chart(slots),
        "intent_chart": _f1_chart(intents),
    }
    made = [
        figures_table(run),
        *history_tables,
        tables.weakest_table(totals, examples),
        intents,
        slots,
        tables.errors_table(totals, examples),
        tables.confusions_table(totals, examples),
        matrix,
    ]
    return page_with_tables(request, "nlu/dashboard.html", context, made)


def _f1_chart(table: Table) -> Json:
    f1s = {name.text: 100 * (f1.numbers[""] or 0) for name, _, _, f1, _ in table.rows}
    return bar_chart(f1s, title="F1 (%)", limit=100)


@project_page(tab="runs")
@reads_stored_files
def report(request: ProjectRequest, pk: int) -> HttpResponse:
    study, outcomes = study_or_404(request, pk)
    found = paper.report(outcomes)
    made = paper_tables(found, first_seeds(study))
    return page_with_tables(request, "nlu/report.html", {"study": study, "report": found}, made)
