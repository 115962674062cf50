"""Looking into a run's predictions."""

from collections.abc import Iterable, Mapping, Sequence

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.kinds.analysis import Background, Figure, Tally
from ranking.domain.metrics import (
    DEPTHS,
    MeanAveragePrecision,
    Ranked,
    map_of,
    ndcg,
    random_order,
    ranks,
    reciprocal_rank,
    spearman,
    tally_precisions,
)
from ranking.domain.predictions import counted, shape
from ranking.domain.rules import Rules
from ranking.domain.types import Example, ExampleCandidate, Prediction

NDCG_DEPTHS = (3, 10)

FIGURES: Mapping[str, Figure] = {
    **{f"map@{depth}": Figure(f"MAP@{depth}", is_percent=False) for depth in DEPTHS},
    **{f"ndcg@{depth}": Figure(f"nDCG@{depth}", is_percent=False) for depth in NDCG_DEPTHS},
    "mrr": Figure("MRR", is_percent=False),
    "top_o": Figure(_("Top pick ○")),
    "top_t": Figure(_("Top pick △"), is_fault=True),
    "top_x": Figure(_("Top pick ×"), is_fault=True),
    "context_spearman": Figure(_("Spearman within a context"), is_percent=False),
    "without_correct": Figure(_("Contexts with no correct candidate")),
}
HEADLINE: Sequence[str] = ("map@1", "map@3", "map@10")
FURTHER: Sequence[str] = ("ndcg@3", "ndcg@10", "mrr", "top_o", "top_t", "top_x", "context_spearman")
BY_LABEL: Sequence[str] = ()
DECISIVE = "map@1"
MERGE_RULE = _(
    "A candidate's score is the mean weight of its votes. Its share of ○ decides if it is correct."
)


class Metrics(MeanAveragePrecision):
    spearman: float | None


def gap(example: Example, prediction: Prediction) -> Problem | None:
    for candidate in counted(example):
        if candidate["id"] not in prediction["scores"]:
            return Problem(
                "No score is given for candidate “{candidate}” of “{id}”.",
                candidate=candidate["id"],
                id=example["id"],
            )
    return None


def agrees(example: Example, other: Example) -> bool:
    texts = {each["id"]: each["text"] for each in other["candidates"]}
    return example["context"] == other["context"] and all(
        texts.get(each["id"], each["text"]) == each["text"] for each in example["candidates"]
    )


def words(row: Example) -> Iterable[str]:
    return ()


def ranking_of(example: Example, prediction: Prediction) -> Ranked:
    return [(prediction["scores"][each["id"]], each["correct"]) for each in counted(example)]


def tally(example: Example, prediction: Prediction, background: Background) -> Tally:
    candidates, rules, ranked = counted(example), background.rules, ranking_of(example, prediction)
    scores = [score for score, _ in ranked]
    found: Tally = {("shape", *map(str, shape(example))): (1, 1), **tally_precisions(ranked)}
    if any(correct for _, correct in ranked):
        found["mrr",] = (reciprocal_rank(ranked), 1)

    peoples = [candidate["score"] for candidate in candidates]
    gains = [max(0, score - rules.weight_x) for score in peoples]
    if max(gains) > 1e-9:
        gained = list(zip(scores, gains, strict=True))
        found |= {(f"ndcg@{depth}",): (ndcg(gained, depth), 1) for depth in NDCG_DEPTHS}
    if len(set(peoples)) > 1:
        found["context_spearman",] = (spearman(scores, peoples) or 0, 1)  # all tied is a random order

    best = max(scores)
    picks = [_shares(each, rules) for score, each in zip(scores, candidates, strict=True) if score == best]
    return found | {(name,): (sum(pick[name] for pick in picks) / len(picks), 1) for name in picks[0]}


def metrics(totals: Tally, pairs: Iterable[tuple[Example, Prediction]]) -> Metrics:
    """Spearman's correlation ranks the candidates of all contexts together, so no tally can hold it."""
    ours, peoples = [], []
    for example, prediction in pairs:
        for candidate in counted(example):
            ours.append(prediction["scores"][candidate["id"]])
            peoples.append(candidate["score"])
    return {**map_of(totals), "spearman": spearman(ours, peoples)}


def floor(totals: Tally) -> MeanAveragePrecision:
    """The MAP of a random order, which depends only on the contexts' shapes."""
    shapes = {key: count for key, (count, _) in totals.items() if key[0] == "shape"}
    return random_order(
        {(int(size), int(correct)): round(count) for (_, size, correct), count in shapes.items()}
    )


def _shares(candidate: ExampleCandidate, rules: Rules) -> dict[str, float]:
    """The shares of ○, △ and × among its votes, which its score and its share of ○ determine.

    A final label has no votes: it is ○ if it is correct, and else lies between △ and × by its score.
    """
    circles = candidate.get("circle_share", float(candidate["correct"]))
    if rules.weight_t == rules.weight_x:
        return {"top_o": circles}
    above_crosses = candidate["score"] - circles * rules.weight_o - (1 - circles) * rules.weight_x
    triangles = min(1 - circles, max(0, above_crosses / (rules.weight_t - rules.weight_x)))
    return {"top_o": circles, "top_t": round(triangles, 12), "top_x": round(1 - circles - triangles, 12)}


def show(example: Example, predictions: Sequence[Prediction]) -> Json:
    """Inaba and Takahashi's Table 2: each prediction's rank for each candidate, in the order of the first."""
    candidates = counted(example)
    columns = [ranks([each["scores"][candidate["id"]] for candidate in candidates]) for each in predictions]
    rows = [{**candidate, "ranks": row} for candidate, *row in zip(candidates, *columns, strict=True)]
    return {"context": example["context"], "rank_table": sorted(rows, key=lambda row: row["ranks"])}
