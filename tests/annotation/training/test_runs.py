"""Real trainings, through the commands and the child process."""

import json

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError

from annotation.training.models import Run
from tests.samples import (
    TOPICS,
    context,
    labelled_contexts,
    labelled_utterances,
    utterance,
    votes,
    with_splits,
    write,
)

pytestmark = pytest.mark.django_db(transaction=True)  # a job's heartbeat writes from another thread


def train(command, model, *options):
    return json.loads(command("train", "p", "--model", model, "--json", "--set", "epochs=6", *options))


def test_an_nlu_run_learns_repeats_and_predicts_what_it_reported(load, command, tmp_path):
    records = with_splits(labelled_utterances(60))
    load(records)
    first, again = (train(command, "attention-rnn", "--seed", 3) for _ in range(2))
    assert first["metrics"]["intent_accuracy"] == 1
    assert first["metrics"]["slots"]["city"]["support"] == 10
    curves = [Run.objects.get(pk=each["run"]).job.progress["curves"] for each in (first, again)]
    assert curves[0] == curves[1]

    predicted = tmp_path / "predicted.jsonl"
    predicted.write_text(command("predict", "p", write(tmp_path / "test.jsonl", records[:10])))
    for subject in (["--predictions", predicted], ["--run", first["run"]]):
        assert json.loads(command("evaluate", "p", *subject, "--json")) == first["metrics"]

    longest = write(tmp_path / "longest.jsonl", [utterance(text="明日、札幌" * 2000)])
    assert json.loads(command("predict", "p", longest))["id"] == "u1"
    for text, cause in [("東京\0大阪", "NUL"), ("あ" * 1_000_000, "limit")]:  # case 9
        with pytest.raises(CommandError, match=f"line 1: text: .*{cause}"):
            command("predict", "p", write(tmp_path / "bad.jsonl", [utterance(text=text)]))


def test_a_ranker_trains_from_votes_with_named_vectors_and_reaches_the_dashboard(
    load, command, tmp_path, browser_of
):
    hopeless = context("hopeless", [{"votes": votes("XXX")}], split="test")
    project = load([*with_splits(labelled_contexts(50)), hopeless])
    dialogues = write(
        tmp_path / "d.jsonl", [{"turns": [f"{topic}の話", f"{topic}はいいですね"]} for topic in TOPICS]
    )
    (tmp_path / "t.txt").write_text("知らない\nうるさいな\n" * 2)
    vectors = json.loads(
        command("vectors", "train", "v", dialogues, tmp_path / "t.txt", "--set", "size=8", "--json")
    )
    assert vectors["size"] == 8
    with pytest.raises(CommandError, match="exist already"):
        command("vectors", "train", "v", dialogues)

    metrics = train(command, "lstm-encoder", "--vectors", "v")["metrics"]
    assert (metrics["map"]["1"], metrics["contexts"], len(metrics["map"])) == (1, 10, 10)
    client = browser_of(project)
    assert client.get("/p/p/ranking/dashboard/").context["without_correct"].text == "1"  # case 27

    # A newer run has one more test context, so both are shown on the ten that they share.
    load([context("later", [{"votes": votes("OOO")}], split="test")])
    assert train(command, "lstm-encoder")["metrics"]["contexts"] == 11
    page = client.get("/p/p/ranking/dashboard/", {"q": "c3"})
    assert page.context["measured"].text == "10"
    assert page.context["tables"]["map"].rows[-1][1].numbers[""] == pytest.approx(1 / 3)
    assert "newer than one of the runs: 1." in page.text
    best = page.context["shown"]["rank_table"][0]
    assert (best["ranks"], best["circle_share"]) == ([1, 1], 2 / 3)


def test_without_a_test_split_the_metrics_are_null(load, command):
    load(labelled_utterances(20), "--split", "train")
    assert train(command, "attention-rnn", "--set", "epochs=1")["metrics"] is None
    assert json.loads(command("evaluate", "p", "--run", Run.objects.get().pk, "--json"))["slot_f1"] is None


def test_a_corpus_reaches_the_fast_ranker_without_the_test_dialogues(load, command, tmp_path):
    records = with_splits(labelled_contexts(50))
    load(records)
    turns = [[record["context"][0]["text"], record["candidates"][0]["text"]] for record in records]
    trained = train(
        command, "fast", "--corpus", write(tmp_path / "d.jsonl", [{"turns": each} for each in turns])
    )
    assert trained["corpus"] == {"kept": 36, "removed": 14}  # ten of test, and four that stand in for dev
    assert trained["metrics"]["map"]["1"] == 1
    assert not default_storage.exists(Run.objects.get().job.payload["files"][0]["stored"])
