import json

import pytest
from django.core.management import CommandError

from annotation.training.models import Run, Study
from tests.samples import HOSTILE, labelled_contexts, labelled_utterances, span, utterance, with_splits

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_ranking_paper_compares_all_its_methods_on_one_snapshot(load, command, browser_of):
    records = with_splits(labelled_contexts(40))
    for record in records:
        record["candidates"][1]["system_score"] = 1.0  # the deployed system's choice is always wrong
    project = load(records)
    printed = json.loads(command("reproduce", "p", "--set", "epochs=2", "--json"))
    methods = printed["report"]["methods"]
    assert list(methods) == ["lstm-encoder", "bow-dnn", "listnet", "system", "random"]
    assert (methods["system"]["map"]["1"]["mean"], methods["listnet"]["map"]["1"]["mean"]) == (0, 1)
    assert len({run.snapshot_id for run in Run.objects.all()}) == 1
    assert Run.objects.latest("pk").model == "lstm-encoder"
    page = browser_of(project).get(f"/p/p/paper/{printed['study']}/", follow=True)
    assert page.context["columns"] == list(methods)
    assert len(page.context["shown"]["rank_table"][0]["ranks"]) == 5


def test_the_nlu_paper_repeats_over_seeds_and_counts_what_the_vectors_know(
    load, command, browser_of, tmp_path
):
    unseen = utterance("x", "函館の天気は", intent=HOSTILE, slots=[span(0, 2, HOSTILE)], split="test")
    project = load([*with_splits(labelled_utterances(40)), unseen])
    (tmp_path / "v").write_text("函館 1 0\n札幌 1 1\n")
    command("vectors", "add", "v", tmp_path / "v")
    printed = json.loads(
        command("reproduce", "p", "--vectors", "v", "--seeds", 2, "--set", "epochs=1", "--json")
    )
    assert list(Run.objects.order_by("pk").values_list("seed", "vectors__name")) == [
        (0, "v"),
        (0, None),
        (1, "v"),
        (1, None),
    ]
    assert printed["report"]["all_slots"][0]["unknown"] == {"random": 1, "word2vec": 0}
    page = browser_of(project).get(f"/p/p/paper/{printed['study']}/", follow=True).text
    assert "Weather-city" in page and ">± " in page and "<img src=x" not in page


def test_a_japanese_study_sets_the_general_vectors_against_a_random_start(load, command):
    unseen = utterance("x", "函館とズビョラの天気は", intent="Weather", split="test")
    load(
        [*with_splits(labelled_utterances(40)), unseen | {"slots": [span(0, 2, "city"), span(3, 7, "city")]}]
    )
    printed = json.loads(command("reproduce", "p", "--set", "epochs=1", "--json"))
    assert {run.arm: (run.has_general_vectors, run.vectors) for run in Run.objects.all()} == {
        "word2vec": (True, None),
        "random": (False, None),
    }
    assert printed["report"]["all_slots"][0]["unknown"] == {"random": 2, "word2vec": 1}


def test_a_study_that_cannot_end_in_tables_is_refused_before_it_begins(load, command):
    load(labelled_utterances(30), "--split", "train")
    with pytest.raises(CommandError, match="labelled items in the test split"):
        command("reproduce", "p")
    with pytest.raises(CommandError, match="colour: None of the paper's models"):
        command("reproduce", "p", "--set", "colour=red")
    assert not Study.objects.exists()
