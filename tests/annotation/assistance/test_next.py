import json

import pytest
from django.core.management import CommandError

from annotation.assistance import ordering
from annotation.assistance.choosing import NEXT_TASK
from tests.annotation.assistance.steps import finished_run, predict_with
from tests.samples import context, utterance
from tests.working import do_job

pytestmark = pytest.mark.django_db(transaction=True)  # a job's heartbeat writes from another thread

TEXTS = ["apple", "bison", "crown", "dwelt"]


@pytest.fixture
def project(load):
    records = [utterance(text, text, split="train") for text in TEXTS]
    records += [utterance("twin", "apple", split="train"), utterance("held", "held", split="test")]
    return load([*records, utterance("done", "zephyr", split="train", intent="A")], "--overlap", 1)


@pytest.fixture
def chosen(command):
    return lambda count=99: [json.loads(line) for line in command("next", "p", "--count", count).splitlines()]


def test_it_names_each_waiting_training_text_once_and_the_first_few_are_the_same(project, chosen):
    assert sorted(chosen(), key=str) == [{"id": text} for text in TEXTS]
    assert chosen(2) == chosen()[:2]


def test_a_text_that_has_been_labelled_never_comes_again(project, load, chosen):
    load([utterance("apple", "apple", split="train", intent="A")])
    assert sorted(each["id"] for each in chosen()) == TEXTS[1:]


def test_it_follows_the_newest_model(project, chosen, monkeypatch):
    finished_run(project)
    for unsure in ("crown", "bison"):
        chances = {text: [0.5, 0.5] if text == unsure else [1, 0] for text in TEXTS}
        predict_with(
            monkeypatch, lambda each, of=chances: {"confidence": 0.5, "intent_chances": of[each["text"]]}
        )
        assert chosen(1) == [{"id": unsure}]


def test_texts_beyond_the_shortlist_follow_it(project, chosen, monkeypatch):
    monkeypatch.setattr(ordering, "SHORTLIST", 1)
    assert (chosen()[0], len(chosen())) == ({"id": "apple"}, 4)


def test_ranking_has_it_too(load, chosen):
    load([context("c", split="train")])
    assert chosen() == [{"id": "c"}]


@pytest.mark.parametrize("count", [0, -1, "many"])
def test_a_bad_count_is_refused(project, chosen, count):
    with pytest.raises(CommandError, match="--count"):
        chosen(count)


def test_the_api_has_a_worker_choose_and_reads_the_ids_afresh(project, chosen, annotator):
    client = annotator(project, "r", "researcher").client

    def ask(count=2):
        return client.get(f"/api/v1/projects/p/next/?count={count}")

    assert [ask().json()[name] for name in ("items", "busy")] == [None, True]
    do_job(NEXT_TASK.latest(project).pk)
    first, second = ask().json()["items"]
    assert [{"id": first["id"]}, {"id": second["id"]}] == chosen(2)
    project.items.filter(pk=first["item"]).update(withdrawn=True)
    assert ask().json()["items"] == [second]
    assert (ask(0).status_code, ask("x").status_code) == (400, 400)
