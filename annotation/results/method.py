"""The tables of the method report."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.utils.translation import gettext as _

from annotation.core.options import options_of
from annotation.core.splits import SPLITS
from annotation.core.tables import Cell, Row, Table
from annotation.evaluation.method import MethodCounts, own_part
from annotation.evaluation.trials import snapshot_of
from annotation.projects.models import Project
from annotation.results.cells import count_cell, number_cell
from annotation.results.numbers import decimal
from annotation.results.runs import runs_table
from annotation.training.models import Run


def method_tables(project: Project, counts: MethodCounts | None, runs: Sequence[Run]) -> list[Table]:
    """`counts` are from `evaluation.method`; the runs are finished ones."""
    tables = [*_labelling(project, counts)] if counts else []
    tables.append(_data(project, runs))
    if counts and counts.get("of_kind") and (own := own_part(project)):
        tables += own.tables(counts["of_kind"])
    return [*tables, *_recipes(runs), runs_table(runs)] if runs else tables


def _labelling(project: Project, counts: MethodCounts) -> Iterable[Table]:
    def table(name: str, title: str, rows: Mapping[str, float | None]) -> Table:
        return Table(
            name, title, ["", _("Count")], [[each, count_cell(count)] for each, count in rows.items()]
        )

    workers = {
        _("People whose answers count"): counts["workers"],
        _("Of them, known only from imported files"): counts["imported_workers"],
        _("Answers per person, median"): counts["median_load"],
        _("Answers per person, most"): counts["greatest_load"],
    }
    yield table("workers", _("Workers"), workers)
    exclusions = {
        _("People rejected"): counts["rejected_people"],
        _("Their answers, left out"): counts["rejected_seats"],
        _("People who failed the qualification test"): counts["failed_people"],
        _("People paused for missing gold items"): counts["paused_people"],
        _("Their earlier answers, still counted"): counts["answers_of_paused"],
        _("Surplus answers, left out"): counts["surplus_seats"],
        _("Answers to gold items, left out"): counts["checked_seats"],
        _("Items withdrawn"): counts["withdrawn_items"],
        _("Items left out as disputed"): counts["disputed"],
        _("Items left out for want of answers"): counts["waiting"],
    }
    yield table("exclusions", _("Exclusions"), exclusions)
    scale = project.kind.scale
    votes = {
        _("Items"): counts["items"],
        _("Labelled"): counts["labelled"],
        _("Of them, imported with a final label"): counts["imported_labels"],
        _("Of them, decided by a reviewer"): counts["reviewed_items"],
        _("Copies, which share another item's votes"): counts.get("copies", 0),
        _("Gold items"): counts["gold_items"],
        _("Answers"): counts["answers"],
        _("Of them, given with a model's suggestion in view"): counts["assisted_answers"],
        _("Votes"): counts["votes"],
        **{scale[grade]: count for grade, count in counts["votes_by_grade"].items()},
        **({_("Passes"): counts["passes"]} if scale else {_("Spans marked"): counts["spans"]}),
        _("Skipped"): counts["skipped_seats"],
    }
    yield table("votes", _("Votes"), votes)
    agreement = counts["agreement"]
    figures = {_("Fleiss' κ"): agreement["fleiss_kappa"], _("Krippendorff's α"): agreement["alpha_nominal"]}
    if scale:
        figures[_("α, ordinal")] = agreement["alpha_ordinal"]
    else:
        figures[_("Pairwise span F1")] = agreement["span_f1"]
    overlaps = counts["overlaps"]
    people = count_cell(overlaps[0]) if len(overlaps) == 1 else ", ".join(map(str, overlaps))
    rows: list[Row] = [[_("People per item"), people]]
    rows += [[caption, number_cell(value, decimal)] for caption, value in figures.items()]
    yield Table("agreement", _("Agreement"), ["", _("Value")], rows)


def _data(project: Project, runs: Sequence[Run]) -> Table:
    """A column for each snapshot; with no run, the rules as they are now."""
    snapshots = list(dict.fromkeys(map(snapshot_of, runs)))
    rule_sets = [snapshot.rules for snapshot in snapshots] or [project.rules]
    rows: list[Row] = []
    if snapshots:
        rows.append([_("Date"), *(snapshot.created_at.date().isoformat() for snapshot in snapshots)])
        for split in SPLITS:
            rows.append([split, *(count_cell(snapshot.counts[split]) for snapshot in snapshots)])
        rows.append([_("dev was held out from train"), *(_value(each.dev_is_held_out) for each in snapshots)])
    rows.append([_("Merge rule"), *[_(project.kind.analysis.MERGE_RULE)] * len(rule_sets)])
    weight = _("Votes and agreement count a text once. Training and metrics count each of its items.")
    rows.append([_("Repeated texts"), *[weight] * len(rule_sets)])
    for name, option in options_of(project.kind.rules).items():
        rows.append([_(option.label), *(_value(getattr(rules, name)) for rules in rule_sets)])
    columns = [snapshot.digest[:12] for snapshot in snapshots] or [_("Value")]
    return Table("data", _("Splits and merge rule"), [_("Snapshot") if snapshots else "", *columns], rows)


def _recipes(runs: Sequence[Run]) -> Iterable[Table]:
    """A table for the runs that differ only in their seed."""
    alike = defaultdict(list)
    for run in runs:
        if not run.is_outside:
            alike[run.model, json.dumps(run.params, sort_keys=True), run.vectors, run.snapshot].append(run)
    for same in alike.values():
        run = same[0]
        corpus = snapshot_of(run).corpus
        facts = {
            _("Seeds"): ", ".join(str(each.seed) for each in same),
            _("Preset"): run.preset,
            _("Word vectors"): run.vectors
            and f"{run.vectors.name} ({run.vectors.words} × {run.vectors.size})",
            _("General word vectors"): "chiVe (ja-ginza)" if run.has_general_vectors else None,
            _("Corpus"): corpus and corpus["kept"],
            _("Device"): run.job.progress.get("device"),
            **run.job.progress.get("versions", {}),
            _("Epoch kept"): ", ".join(
                str(at) for each in same if (at := (each.job.result or {}).get("best_epoch"))
            ),
        }
        given = {name: value for name, value in facts.items() if value} | run.params
        title = f"{run.model} ({', '.join(f'#{each.pk}' for each in same)})"
        rows = [[name, _value(value)] for name, value in given.items()]
        yield Table(f"parameters-{run.pk}", title, [_("Parameters"), _("Value")], rows)


def _value(value: object) -> Cell:
    if isinstance(value, bool):
        return Cell(_("Yes") if value else _("No"))
    return Cell(str(value), numbers={"": value} if isinstance(value, int | float) else {})
