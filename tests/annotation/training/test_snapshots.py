import json

import pytest
from django.core.management import CommandError

from annotation.files.jsonl import read_jsonl
from annotation.jobs.attempts import Progress
from annotation.quality.models import Decision
from annotation.training.models import Run
from annotation.training.snapshots import freeze, stored_examples
from ranking.domain.examples import model_input
from tests.annotation.quality.test_merging import contexts_with_two_yes_sayers
from tests.samples import (
    context,
    labelled_contexts,
    labelled_utterances,
    utterance,
    votes,
    with_splits,
    write,
)


def test_a_snapshot_leaves_out_the_untouched_and_the_disputed(load, tmp_path):
    disputed = utterance("disputed", annotations=[{"annotator": name, "intent": name} for name in "abc"])
    project = load([*labelled_utterances(30), utterance("untouched"), disputed], "--split", "train")
    snapshot = freeze(project, tmp_path / "s", Progress())
    learnt = {
        row["id"] for split in ("train", "dev") for row in read_jsonl(tmp_path / "s" / f"{split}.jsonl")
    }
    assert learnt == {f"u{number}" for number in range(30)}
    assert (snapshot.counts, snapshot.dev_is_held_out) == ({"train": 27, "dev": 3, "test": 0}, True)


def test_a_snapshot_is_reused_only_while_the_data_is_the_same(load, tmp_path):
    project = load(labelled_utterances(30), "--split", "train")
    first, second = (freeze(project, tmp_path / name, Progress()) for name in "ab")
    load([utterance("more", intent="Weather")], "--split", "train")
    assert first == second != freeze(project, tmp_path / "c", Progress())


def test_a_model_may_learn_from_unlabelled_texts_of_train_alone(load, tmp_path):
    texts = {
        "train": ["まだ", "まだ", "両方にある", "JRは"],
        "dev": ["検証用", "ＪＲは"],
        "test": ["両方にある"],
    }
    waiting = [
        utterance(f"{split}{at}", text, split=split)
        for split in texts
        for at, text in enumerate(texts[split])
    ]
    labelled = [each | {"split": "train"} for each in labelled_utterances(30)]
    freeze(load([*labelled, *waiting]), tmp_path / "s", Progress())
    assert [row["text"] for row in read_jsonl(tmp_path / "s" / "unlabelled.jsonl")] == ["まだ"]


@pytest.mark.parametrize(("checked", "held_out"), [(30, [False] * 3), (0, [True] * 6)])
def test_dev_is_held_out_from_the_labels_that_a_person_has_seen(load, tmp_path, checked, held_out):
    project = load([utterance(f"u{n}", f"雨{n}", intent="Weather") for n in range(60)], "--split", "train")
    Decision.objects.filter(item__in=project.items.order_by("pk")[checked:]).update(source="rule")
    freeze(project, tmp_path / "s", Progress())
    assert ["is_unchecked" in row for row in read_jsonl(tmp_path / "s" / "dev.jsonl")] == held_out


def test_an_inflected_word_comes_with_its_dictionary_form_and_a_name_without():
    content = {"context": [{"speaker": "user", "text": "京都で食べた"}], "candidates": []}
    assert model_input(content)["turns"][0]["lemmas"] == {"食べ": "食べる"}


def test_turns_of_one_speaker_are_joined_for_the_model():
    turns = [("system", "やあ"), ("user", "猫"), ("user", "犬")]
    content = {"context": [{"speaker": speaker, "text": text} for speaker, text in turns], "candidates": []}
    assert [turn["words"] for turn in model_input(content)["turns"]] == [["やあ"], ["猫", "犬"]]


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (5, [], "at least 20 labelled items in the train split, and there are 5"),
        (30, ["--set", "epochs=0"], "epochs: Must be at least 1"),
        (30, ["--set", "colour=red"], "colour: There is no such setting"),
        (30, ["--vectors", "none"], "no word vectors named “none”"),
        (30, ["--preset", "huge"], "no preset “huge”"),
        (30, ["--model", "lstm-encoder"], "no model “lstm-encoder”"),
        (30, ["--corpus", __file__], "does not learn from a corpus"),
        (30, ["--model", "accurate", "--set", "encoder=/etc"], "“/etc” is not in MARUBATSU_ENCODERS"),
    ],
)
def test_a_training_that_cannot_work_is_refused_before_it_is_stored(load, command, count, options, message):
    load(labelled_utterances(count), "--split", "train")
    with pytest.raises(CommandError, match=message):
        command("train", "p", "--model", "attention-rnn", *options)
    assert not Run.objects.exists()


class TestOutsidePredictions:
    @pytest.fixture
    def evaluate(self, load, command, tmp_path):
        candidates = [{"votes": votes("OOO")}, {"votes": votes("XXX")}, {"votes": votes("O")}]
        load([*with_splits(labelled_contexts(1), test=0), context("t", candidates, split="test")])
        path = tmp_path / "predictions.jsonl"
        return lambda *lines: json.loads(
            command("evaluate", "p", "--predictions", write(path, lines), "--json")
        )

    def test_a_candidate_short_of_votes_does_not_take_a_rank(self, evaluate):
        metrics = evaluate({"id": "t", "scores": {"r0": 2, "r1": 1, "r2": 3}}, {"id": "c0", "scores": {}})
        assert (metrics["map"]["1"], metrics["contexts"]) == (1, 1)

    @pytest.mark.parametrize(
        ("lines", "message"),
        [
            ([{"id": "c0", "scores": {}}], "No prediction is given for “t”"),
            ([{"id": "t", "scores": {"r0": 1}}], "No score is given for candidate “r1” of “t”"),
            (
                [{"id": "t", "scores": {"r0": float("nan")}}],
                "line 1: scores.r0: This must be a finite number",
            ),
            ([{"id": "t", "scores": {"zz": 1}}], "no candidate with the id “zz”"),
            ([{"id": "t", "scores": {}}] * 2, "line 2: The id “t” was already predicted on line 1"),
            ([{"id": "x", "scores": {}}], "line 1: The project has no item with the id “x”"),
        ],
    )
    def test_a_gap_is_an_error_rather_than_a_silent_zero(self, evaluate, lines, message):
        with pytest.raises(CommandError, match=message):
            evaluate(*lines)


def test_train_labels_are_weighed_by_reliability_where_the_rules_say_so(load, command, tmp_path):
    project = load(contexts_with_two_yes_sayers())
    command("project", "p", "--set=train_by_reliability=true")
    project.refresh_from_db()
    snapshot = freeze(project, tmp_path / "s", Progress(), is_for_training=False)
    rows = {row["id"]: row for split in ("train", "dev", "test") for row in stored_examples(snapshot, split)}
    _, trained, tested = (rows[record["id"]] for record in contexts_with_two_yes_sayers())
    assert [row["candidates"][0]["correct"] for row in (trained, tested)] == [False, True]
    assert snapshot.rules.train_by_reliability
