import pytest

from annotation.assistance.models import Options
from annotation.jobs.models import State
from annotation.training.models import Snapshot
from nlu.domain.assistance import uncertainty
from tests.annotation.assistance.steps import finished_run, predict_with, sweep
from tests.samples import CITIES, context, labelled_contexts, labelled_utterances, utterance

pytestmark = pytest.mark.django_db(transaction=True)  # a job's heartbeat writes from another thread

UNSURE = CITIES[6]


def as_utterance(key, text, split):
    return utterance(key, text, split=split)


def as_context(key, text, split):
    return context(key, split=split) | {"context": [{"speaker": "user", "text": text}]}


def unsure_of_one(content):
    confidence = 0.1 if UNSURE in str(content) else 0.99
    tagging = {"intent": None, "slots": [], "intent_chances": [1, 0]}
    return tagging | {"scores": {"r0": 1, "r1": 0}, "confidence": confidence}


def handed_out(person):
    keys = []
    while (work := person.work())["assignment"]:
        keys.append(work["item"]["id"])
        person.skip(work)
    return keys


@pytest.mark.parametrize("record", [as_utterance, as_context])
def test_the_least_sure_item_comes_first_and_dev_and_test_keep_their_share(
    record, load, annotator, browser_of, monkeypatch
):
    predict_with(monkeypatch, unsure_of_one)
    records = [record(city, city, "train") for city in CITIES[:8]]
    records += [record(split, split, split) for split in ("dev", "test")]
    project = load(records, "--overlap", 2)
    finished_run(project)
    researcher = browser_of(project)
    researcher.post("/p/p/assistance/", {"active_learning": "on", "retrain_every": 0})
    assert sweep() == [{"suggested": 0, "ordered": 10}]
    keys = handed_out(annotator(project, "a"))
    assert keys[0] == UNSURE
    assert [len({"dev", "test"} & set(half)) for half in (keys[:5], keys[5:])] == [1, 1]

    researcher.post("/p/p/assistance/", {"retrain_every": 0})
    sweep()
    assert not project.assignments.filter(state="open").exclude(priority=0).exists()
    assert sweep() == []


def test_two_close_intents_count_for_more_than_many_unsure_spans():
    torn = uncertainty({"intent_chances": [0.5, 0.45], "confidence": 0.5})
    assert torn > uncertainty({"intent_chances": [0.9, 0.01], "confidence": 0.1}) > 0


def test_a_new_nlu_project_begins_with_each_group_and_a_ranking_project_in_import_order(load, annotator):
    texts = [
        *(f"{city}の天気を教えて" for city in CITIES),
        *(f"{hour}時に目覚ましをかける" for hour in range(6)),
    ]
    project = load([utterance(text, text, split="train") for text in texts], "--overlap", 1)
    load([context(split="train")], slug="ranking")
    assert sweep() == [{"suggested": 0, "ordered": 16}]
    assert {"目覚まし" in key for key in handed_out(annotator(project, "a"))[:4]} == {True, False}


@pytest.mark.parametrize("labelled", [labelled_utterances, labelled_contexts])
def test_a_retrain_starts_every_so_many_labels_and_a_failed_one_waits_for_more(labelled, load):
    records = list(labelled(40))
    project = load(records[:19], "--split", "train")
    Options.objects.create(project=project, suggest=False, retrain_every=10)

    def runs_at(count):
        load(records[:count], "--split", "train")
        sweep()
        return project.runs.count()

    assert [runs_at(19), runs_at(20), runs_at(30)] == [0, 1, 1]  # one at a time
    assert project.runs.get().model == "fast"
    project.jobs.filter(task="train").update(state=State.FAILED)
    assert runs_at(30) == 2
    project.jobs.filter(task="train").update(state=State.FAILED)
    assert [runs_at(39), runs_at(40)] == [2, 3]


def test_a_retrain_counts_from_the_newest_run_and_repeats_its_settings(load):
    records = list(labelled_utterances(40))
    project = load(records[:39], "--split", "train")
    counts = {"train": 27, "dev": 3, "test": 0}
    run = finished_run(
        project, snapshot=Snapshot.objects.create(project=project, counts=counts, dev_is_held_out=True)
    )
    project.runs.update(model="attention-rnn", params={"epochs": 3})
    finished_run(project, study=project.studies.create())
    Options.objects.create(project=project, suggest=False, retrain_every=10)
    sweep()
    assert project.runs.count() == 2
    load(records, "--split", "train")
    sweep()
    newest = project.runs.first()
    assert (newest.pk, newest.model, newest.params["epochs"]) == (run.pk + 2, "attention-rnn", 3)


@pytest.mark.parametrize("every", ["-1", "many", "1" * 30])
def test_a_bad_number_saves_nothing(every, load, browser_of):
    page = browser_of(load([utterance()])).post("/p/p/assistance/", {"retrain_every": every})
    assert list(page.context["form"].errors) == ["retrain_every"]
    assert not Options.objects.exists()
