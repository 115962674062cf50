"""Agreement and conduct as tables. `figures` are the stored statistics of a project or of one annotator."""

from collections.abc import Sequence
from dataclasses import replace

from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.core.tables import Cell, Row, Table
from annotation.kinds.survey import AnnotatorFigures, Conduct, ProjectFigures
from annotation.projects.models import Member, Project, Standing
from annotation.results.cells import count_cell, number_cell
from annotation.results.numbers import clock, decimal, percent


def summary_cells(project: Project, figures: ProjectFigures | AnnotatorFigures) -> dict[str, Cell]:
    agreement = figures["agreement"]
    cells = {
        _("Fleiss' κ"): number_cell(agreement["fleiss_kappa"], decimal),
        _("Krippendorff's α"): number_cell(agreement["alpha_nominal"], decimal),
    }
    if project.kind.scale:
        cells[_("α, ordinal")] = number_cell(agreement["alpha_ordinal"], decimal)
    if "reliability" in figures:
        cells[_("Reliability")] = number_cell(figures["reliability"], decimal)
    cells |= _conduct(project, figures, has_gold=_has_gold(figures))
    return cells | {_("Answers"): count_cell(figures["answers"])}


def agreement_tables(project: Project, figures: ProjectFigures | AnnotatorFigures) -> list[Table]:
    captions, agreement = project.kind.scale, figures["agreement"]
    labels: list[Row] = [
        [
            captions.get(label, label),
            number_cell(share, percent),
            number_cell(agreement["labels"].get(label), decimal),
        ]
        for label, share in figures["shares"].items()
    ]
    slots: list[Row] = [[name, number_cell(f1, decimal)] for name, f1 in agreement["slots"].items()]
    summary = list(summary_cells(project, figures).items())
    return [
        Table("agreement", _("Agreement"), [_("Figure"), _("Value")], summary),
        Table("labels", _("By label"), [_("Labels"), _("Share"), _("α against the rest")], labels),
        Table("slots", _("By slot"), [_("Slot"), _("Pairwise span F1")], slots),
    ]


def annotators_table(
    project: Project, figures: ProjectFigures, people: Sequence[tuple[str, Member | None]]
) -> Table:
    """`people` are names in the figures, each with its member unless they have gone since."""

    def cells(own: Conduct, reliability: float | None = None) -> dict[str, Cell]:
        found = {
            _("Answers"): count_cell(own["answers"]),
            "α": number_cell(own["agreement"]["alpha_nominal"], decimal),
            _("Reliability"): number_cell(reliability, decimal),
        }
        if project.kind.scale:
            found["○"] = number_cell(own["shares"].get("O", 0), percent)
        return found | _conduct(project, own, _has_gold(figures))

    def row(name: str, person: Member | None) -> Row:
        own = figures["annotators"][name]
        address = reverse("member-quality", args=[project.slug, person.pk]) if person else ""
        return [Cell(name, address), *cells(own, own.get("reliability")).values(), remarks_cell(person, own)]

    columns = [_("Name"), *cells(figures), _("Remarks")]
    rows = [row(*each) for each in people]
    return Table("annotators", _("Each annotator against the others"), columns, rows)


def remarks_cell(person: Member | None, own: AnnotatorFigures | None) -> Cell:
    signs = {"rushing": _("Rushing"), "one_answer": _("One answer throughout")}
    remarks = [caption for sign, caption in signs.items() if own and own.get(sign)]
    is_fine = not remarks and person is not None and person.standing == Standing.QUALIFIED
    if person and person.standing != Standing.NEW:
        remarks.insert(0, person.get_standing_display())
    return Cell(" · ".join(remarks), badge="done" if is_fine else "failed")


def _has_gold(figures: Conduct) -> bool:
    return bool(figures.get("gold", {}).get("judged"))


def _conduct(project: Project, own: Conduct, has_gold: bool) -> dict[str, Cell]:
    if project.kind.scale:
        cells = {_("Passes"): number_cell(own["pass_rate"], percent)}
    else:
        cells = {_("Pairwise span F1"): number_cell(own["agreement"]["span_f1"], decimal)}
    if has_gold:
        gold = own["gold"]
        note = f"{gold['right']:,}/{gold['judged']:,}" if gold["judged"] else ""
        cells[_("Gold accuracy")] = replace(number_cell(gold["accuracy"], percent), note=note)
    return cells | {
        _("Skipped"): number_cell(own["skip_rate"], percent),
        _("Median time"): number_cell(own["seconds"], clock),
    }
