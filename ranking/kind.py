"""Ranking, as the loop sees it."""

from collections.abc import Callable, Iterable, Sequence

from django.db.models import Min
from django.utils.translation import gettext

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import TEST, TRAIN
from annotation.kinds.judgments import Status, Verdict
from annotation.kinds.model_spec import Arm
from annotation.kinds.protocol import TaskKind
from annotation.projects.models import Project
from ranking import formats
from ranking.domain import (
    analysis,
    assistance,
    browsing,
    consensus,
    consistency,
    copies,
    editing,
    examples,
    finals,
    finds,
    grading,
    inference,
    marking,
    paper,
    parts,
    predictions,
    records,
    scores,
)
from ranking.domain.rules import SYMBOLS, Rules
from ranking.domain.systems import compares
from ranking.domain.types import (
    Answer,
    Content,
    Graded,
    Label,
    Layout,
    Screen,
)
from ranking.systems import reasons


class Ranking(TaskKind[Project]):
    name = "ranking"
    title = _("Reply ranking")
    summary = _("Grade candidate replies ○, △ or ×, and train a ranker on the votes.")
    rules = Rules
    scale = dict(reversed(SYMBOLS.items()))
    formats = formats
    analysis = analysis
    assistance = assistance
    browsing = browsing
    consensus = consensus
    consistency = consistency
    editing = editing
    inference = inference
    marking = marking
    parts = parts
    tallies = {
        "scored": _("Candidates with a score"),
        "correct": _("Correct candidates"),
        "short_of_votes": _("Candidates with too few votes"),
        "without_correct": _("Contexts with no correct candidate"),
        "contested": _("Candidates on which ○ and × tie"),
        "passes": _("Passes"),
    }

    parse = staticmethod(records.parse)
    add_final = staticmethod(records.add_final)
    record = staticmethod(records.record)
    lay_out = staticmethod(grading.lay_out)
    lay_out_again = staticmethod(grading.lay_out_again)
    as_answer = staticmethod(finals.as_answer)
    needs_answers = staticmethod(finals.needs_answers)
    for_copy = staticmethod(copies.for_copy)
    decide = staticmethod(finals.decide)
    present_answer = staticmethod(grading.present_answer)
    example = staticmethod(examples.example)
    report = staticmethod(paper.report)
    clean_prediction = staticmethod(predictions.clean_prediction)

    def recognises(self, record: Json) -> bool:
        return "candidates" in record or ("context" in record and "text" not in record)

    def has_context(self, content: Content) -> bool:
        return bool(content["context"])

    def identity(self, content: Content) -> Json:
        return {
            "context": [[turn["speaker"], turn["text"]] for turn in content["context"]],
            "candidates": [candidate["text"] for candidate in content["candidates"]],
        }

    def texts(self, content: Content) -> list[str]:
        return [part["text"] for part in reversed(content["context"])] + [
            each["text"] for each in content["candidates"]
        ]

    def rewrite(self, content: Content, change: Callable[[str], str]) -> Content:
        return {
            "context": [turn | {"text": change(turn["text"])} for turn in content["context"]],
            "candidates": [each | {"text": change(each["text"])} for each in content["candidates"]],
        }

    def metadata(self, content: Content) -> list[Json]:
        return [each["meta"] for each in content["candidates"] if "meta" in each]

    def rewrite_metadata(self, content: Content, change: Callable[[Json], Json]) -> Content:
        candidates = [
            each | {"meta": change(each["meta"])} if "meta" in each else each
            for each in content["candidates"]
        ]
        return content | {"candidates": candidates}

    def may_need_more(self, content: Content, rules: Rules) -> bool:
        return finds.may_need_more(content, rules) or parts.counts_apart(content)

    def default_group(self, content: Content) -> str:
        return "\n".join(turn["text"] for turn in content["context"])

    def present(self, project: Project, content: Content, layout: Layout) -> Screen:
        rules = project.rules
        shown = grading.present(content, layout, rules)
        if rules.ask_reasons and not layout.get("is_review"):
            shown["reasons"] = reasons.offered(project)
        return shown

    def clean_answer(self, project: Project, content: Content, layout: Layout, answer: object) -> Answer:
        return grading.clean_answer(content, layout, answer, project.rules, lambda: reasons.names_of(project))

    def warnings(self, project: Project) -> list[str]:
        waiting = project.items.exclude(score__status=Status.LABELLED)
        if project.rules.full_share < 100:
            waiting = waiting.exclude(split=TRAIN)
        overlap = waiting.aggregate(least=Min("overlap", default=project.overlap))["least"]
        needed = project.rules.min_votes
        if overlap >= needed or any(map(compares, waiting.values_list("content", flat=True)[:1])):
            return []
        warning = gettext(
            "A candidate needs {needed} votes to get a score, but items go to only {overlap}. "
            "Raise the people per item, or lower the votes needed."
        )
        return [warning.format(needed=needed, overlap=overlap)]

    def describe(self, judgments: Graded, verdict: Verdict[Label]) -> Json:
        votes, finals = scores.ballots(judgments), scores.finals_of(judgments)
        given = scores.reasons_of(judgments)
        candidates = [
            {
                **candidate,
                "label": verdict.label["candidates"].get(key),
                "votes": [
                    (name, own.get(name), SYMBOLS.get(own.get(name, ""), "·")) for name in judgments.answers
                ],
                "final": finals.get(key),
                "reasons": [(name, reasons.usual_name(reason)) for name, reason in given[key].items()],
            }
            for candidate, (key, own) in zip(judgments.content["candidates"], votes.items(), strict=True)
        ]
        return {
            "context": judgments.content["context"],
            "candidates": candidates,
            "voters": list(judgments.answers),
            "passed": scores.passers(judgments),
        }

    def passages(self, content: Content) -> Iterable[Sequence[str]]:
        turns = [turn["text"] for turn in content["context"]]
        replies = [[turns[-1], candidate["text"]] for candidate in content["candidates"]]
        return [*(turns[start : start + 3] for start in range(len(turns) - 2)), *replies]

    def arms(self, project: Project) -> list[Arm]:
        tested = project.items.filter(split=TEST).values_list("content", flat=True)
        was_ranked = any(
            "system_score" in each or each.get("used") for content in tested for each in content["candidates"]
        )
        baselines = ["bow-dnn", "listnet", *["system"] * was_ranked, "random"]
        return [
            Arm("lstm-encoder", "lstm-encoder", takes_vectors=True),
            *(Arm(name, name) for name in baselines),
        ]


KIND = Ranking()
