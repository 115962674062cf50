import json

import pytest

from annotation.assistance.doubts import DOUBTS_TASK
from annotation.core.problems import Problem
from annotation.ml.child import serve
from annotation.ml.events import ignore
from annotation.quality.models import Confidence
from annotation.stats.folds import deal_folds
from nlu.domain import assistance as nlu
from ranking.domain import assistance as ranking
from tests.samples import HOSTILE, labelled_contexts, labelled_utterances, span, votes, with_splits
from tests.working import do_job

pytestmark = pytest.mark.django_db(transaction=True)  # a job's heartbeat writes from another thread


@pytest.fixture
def brief_trainings(monkeypatch):
    """Real ones, but short and in this process: three children would each load torch."""

    def run_child(request, folder, progress):
        request["params"]["epochs"] = 2
        assert serve(json.loads(json.dumps(request, default=str)), ignore) == 0

    monkeypatch.setattr("annotation.assistance.throwaway.run_child", run_child)


def mislabel_intent(record):
    record |= {"intent": "Route", "text": record["text"] + HOSTILE}


def mislabel_reply(record):
    record["candidates"][2]["votes"] = votes("OOO")


@pytest.mark.parametrize(
    ("labelled", "spoil", "sides"),
    [
        (labelled_utterances, mislabel_intent, ("Route", "Weather")),
        (labelled_contexts, mislabel_reply, ("○", "△ / ×")),
    ],
)
def test_a_wrong_training_label_heads_the_list_and_a_test_label_is_never_on_it(
    labelled, spoil, sides, load, browser_of, brief_trainings
):
    records = with_splits(labelled(60))
    for number in (0, 30):
        spoil(records[number])
    project = load(records)
    researcher, reviewer = browser_of(project), browser_of(project, "reviewer")
    assert reviewer.post("/p/p/review/doubts/find/").status_code == 403
    for _ in range(2):
        researcher.post("/p/p/review/doubts/find/")
    do_job(project.jobs.get(task=DOUBTS_TASK).pk)

    page = reviewer.get("/p/p/review/doubts/")
    first, *_ = rows = page.context["rows"]
    assert (first.item.key, first.labelled[0], first.predicted[0]) == (records[30]["id"], *sides)
    assert {row.item.split for row in rows} == {"train"}
    assert page.context["done"].result["checked"] == 50
    assert f"/p/p/items/{first.item.pk}/" in page.text
    assert HOSTILE not in page.text
    assert not project.runs.exists()

    def listed(query):
        return [row["id"] for row in reviewer.get(f"/api/v1/projects/p/items/?{query}").json()["results"]]

    assert listed("doubted=any")[0] == first.item.pk
    assert (first.item.pk in listed("doubted=intent")) == (labelled is labelled_utterances)
    sure = dict(Confidence.objects.values_list("item", "value"))
    assert listed("sort=confidence&split=train") == sorted(sure, key=lambda pk: (sure[pk], pk))

    project.items.filter(pk=first.item.pk).update(split="test")
    assert reviewer.get("/p/p/review/doubts/").context["rows"] == [
        row for row in rows if row.item != first.item
    ]


def test_too_few_labels_are_refused_with_the_cause(load, browser_of):
    project = load(labelled_utterances(5))
    assert "at least 20" in browser_of(project).post("/p/p/review/doubts/find/", follow=True).text
    assert not project.jobs.filter(task=DOUBTS_TASK).exists()


def test_folds_part_the_rows_by_whole_groups():
    rows = [{"id": number, "group": str(number % 7)} for number in range(30)]
    folds = deal_folds(rows, 3)
    assert sorted(row["id"] for _, own in folds for row in own) == list(range(30))
    for rest, own in folds:
        assert own and len(rest) + len(own) == 30
        assert not {row["group"] for row in rest} & {row["group"] for row in own}
    with pytest.raises(Problem, match="from 3 dialogues or texts"):
        deal_folds(rows[:2], 3)


def test_lone_candidates_can_be_doubted_on_any_scale():
    correct = [False] * 10 + [True] * 9 + [False]
    examples = [{"candidates": [{"id": "r", "correct": each}]} for each in correct]
    predictions = [{"scores": {"r": 900 + (number >= 10) / 100}} for number in range(20)]
    assert [bool(doubt) for doubt in ranking.doubts(examples, predictions)] == [False] * 19 + [True]
    assert ranking.doubts(examples[:10], predictions[:10]) == [[]] * 10


def test_an_intent_and_the_slots_are_each_doubted_by_their_own_evidence():
    example = {"text": "京都の天気", "intent": "Route", "slots": [span(0, 2, "city")]}
    said = {"intent": "Weather", "slots": [], "confidence": 0.01}
    [both, one] = nlu.doubts(
        [example] * 2, [said | {"against": {"intent": 0.99, "slots": slots}} for slots in (0.6, 0.5)]
    )
    assert [(each.part, each.confidence) for each in both] == [("intent", 0.99), ("slots", 0.6)]
    assert [each.predicted for each in one] == [{"intent": "Weather"}]
