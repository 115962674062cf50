"""The figures from run to run and for each intent, and the way from a weak label to its items."""

import random

import pytest
from sklearn.metrics import precision_recall_fscore_support

from annotation.evaluation.measuring import measure_run
from nlu.domain import analysis
from nlu.domain.metrics import score_predictions
from tests.samples import labelled_contexts, labelled_utterances, with_splits
from tests.stored_runs import prefers, right, stored_run, wrong_on


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def points(chart):
    return {
        line["name"]: [(point["x"], point["estimate"]["value"]) for point in line["points"]]
        for line in chart["lines"]
    }


@pytest.mark.parametrize("seed", range(5))
def test_each_intents_figures_are_those_of_scikit_learn(seed):
    """E is never predicted, F is never true, and some predictions have no intent."""
    rng = random.Random(seed)
    true = rng.choices("ABCDE", k=200)
    given = [each if each != "E" and rng.random() < 0.6 else rng.choice([*"ABCDF", ""]) for each in true]
    pairs = [({"intent": one}, {"intent": other or None}) for one, other in zip(true, given, strict=True)]
    found = score_predictions([*pairs, ({"slots": []}, {"intent": "A"})])["intents"]
    expected = precision_recall_fscore_support(true, given, labels=[*"ABCDEF"], zero_division=0)
    assert list(found) == [*"ABCDEF"]
    for name, values in zip(("precision", "recall", "f1", "support"), expected, strict=True):
        assert [own[name] for own in found.values()] == pytest.approx(list(values))


def test_a_run_measured_before_intents_had_figures_gets_them_and_their_examples(
    load, browser_of, monkeypatch
):
    project = load(with_splits(labelled_utterances(40)))
    run, tally, newer = (
        stored_run(project, wrong_on("u0", "u2")),
        analysis.tally,
        ("intent_precision", "intent_f1"),
    )
    with monkeypatch.context() as earlier:
        earlier.setattr(analysis, "FIGURES", {k: v for k, v in analysis.FIGURES.items() if k not in newer})
        earlier.setattr(
            analysis, "tally", lambda *of: {k: v for k, v in tally(*of).items() if k[0] not in newer}
        )
        measure_run(run)
    client = browser_of(project)
    table = client.get("/p/p/nlu/dashboard/?sort=name").context["tables"]["intents"]
    assert texts(table) == [
        ["Other", "0.0%", "0.0%", "0.0%", "0"],
        ["Route", "100.0%", "100.0%", "100.0%", "5"],
        ["Weather", "100.0%", "60.0%", "75.0%", "5"],
    ]
    assert [row["id"] for row in client.get(table.rows[0][1].url).context["rows"]] == ["u0", "u2"]


def test_a_weak_label_leads_to_its_training_items(load, browser_of):
    project = load(with_splits(labelled_utterances(40)))
    stored_run(project, wrong_on("u0", "u2"))
    client = browser_of(project)
    table = client.get("/p/p/nlu/dashboard/").context["tables"]["weakest"]
    assert texts(table) == [
        ["Other", "Intent", "0.0%", "0", "0"],
        ["Weather", "Intent", "75.0%", "5", "15"],
        ["city", "Slot", "88.9%", "10", "30"],
    ]
    assert [client.get(row[0].url).context["page"].paginator.count for row in table.rows[1:]] == [15, 30]


def test_each_model_has_a_line_over_the_runs_and_the_labels(load, browser_of):
    records = with_splits(labelled_utterances(60))
    project = load(records[:40])
    stored_run(project, wrong_on("u0", "u2"))
    load(records)
    stored_run(project, wrong_on("u0"), model="attention-rnn")
    stored_run(project, right, measured=False)
    client = browser_of(project)
    shown = client.get("/p/p/nlu/dashboard/?figure=exact_match").context
    sizes = [run.snapshot.counts["train"] for run in project.runs.order_by("pk")]
    assert sizes[0] < sizes[1] == sizes[2]
    assert points(shown["history"].over_runs) == {"fast": [(0, 0.8), (2, 1)], "attention-rnn": [(1, 0.9)]}
    assert points(shown["history"].over_labels)["fast"] == [(sizes[0], 0.8), (sizes[2], 1)]
    assert client.get("/p/p/nlu/dashboard/?figure=none").context["history"].figure == "intent_accuracy"
    assert len(client.get("/p/p/nlu/dashboard/?download=history.csv").text.splitlines()) == 4


def test_a_ranker_that_learns_nothing_is_no_part_of_the_trend(load, browser_of):
    project = load(with_splits(labelled_contexts(40)))
    for model, place in [("fast", 1), ("random", 2), ("fast", 0)]:
        stored_run(project, prefers(place), model)
    history = browser_of(project).get("/p/p/ranking/dashboard/").context["history"]
    assert points(history.over_runs) == {"fast": [(0, 0), (1, 1)]}
