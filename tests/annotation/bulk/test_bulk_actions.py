"""Each bulk action, and its undo."""

import pytest

from annotation.assistance.ordering import prioritise
from annotation.changes.running import settle
from annotation.datasets.splitting import deal_again
from annotation.evaluation import evaluating
from annotation.jobs.attempts import Progress
from annotation.quality.reviewing import waiting_for_review
from annotation.quality.sources import contributions_to
from annotation.work.models import Answer, Suggestion
from nlu import relabelling
from nlu.domain import phrases
from nlu.domain.spans import Span
from tests.annotation.bulk.conftest import Api
from tests.annotation.changes.conftest import cut_short
from tests.samples import context, labelled_utterances, span, utterance, votes, with_splits
from tests.stored_runs import right, stored_run


def source(project, key):
    return contributions_to(project.items.get(key=key))[0][1:]


def state(project, records):
    seats = project.assignments.order_by("item", "state").values_list("item", "state", "priority")
    flagged = project.items.filter(flags__is_open=True)
    return records(), list(seats), project.gold.count(), flagged.count(), Answer.objects.count()


@pytest.mark.parametrize(
    ("action", "values", "count"),
    [
        ("set_intent", {"intent": "Hotel"}, 3),
        ("tag", {"phrase": "宿", "slot": "place"}, 3),
        ("untag", {"phrase": "京都"}, 1),
        ("change_slot", {"slot": "city", "to": "place"}, 1),
        ("move", {"split": "dev"}, 5),
        ("withdraw", {}, 5),
        ("make_gold", {"use": "practice"}, 4),
        ("more_votes", {"votes": 2}, 2),
        ("review", {"comment": "確認"}, 5),
        ("label_next", {}, 1),
    ],
)
def test_what_was_counted_changes_and_the_undo_puts_all_back(project, api, records, action, values, count):
    before, shown = state(project, records), api.preview(action, **values)
    assert shown["count"] == len(shown["sample"]) == count == 5 - sum(r["count"] for r in shown["unchanged"])
    assert all(row["before"] != row["after"] for row in shown["sample"])
    change = api.act(action, token=shown["token"], **values)
    assert (change["count"], change["state"], change["by"]) == (count, "done", "boss")
    assert state(project, records) != before
    assert (api.undo(change)["count"], state(project, records)) == (count, before)


def test_a_filter_labels_train_alone_and_ticks_are_the_persons_own(project, api, records):
    api.act("set_intent", "q=京都", intent="Hotel")
    assert [each.get("intent") for each in records().values()] == ["Hotel"] * 3 + ["Weather", "Hotel"]
    assert (source(project, "voted"), len(records()["voted"]["annotations"])) == (("rule", "filter"), 3)
    api.act("set_intent", api.ticked("held"), intent="Hotel")
    assert (records()["held"]["intent"], source(project, "held")) == ("Hotel", ("person", "boss"))


def test_a_bulk_intent_keeps_agreed_slots_and_leaves_others_open(project, api, records):
    api.act("set_intent", intent="Hotel")
    assert records()["voted"]["slots"] == [span(0, 2)] and "slots" not in records()["open"]
    assert project.assignments.filter(item__key="open", state="open").count() == 3


def test_a_tag_keeps_to_words_and_to_labelled_slots(api, records):
    api.act("tag", phrase="京都", slot="place")
    found = records()
    assert found["voted"]["slots"] == found["final"]["slots"] == [span(0, 2, "place")]
    assert (found["voted"]["intent"], "slots" in found["open"]) == ("Weather", False)


def test_the_missing_part_is_asked_for_and_no_longer_after_an_undo(project, load, api):
    load([utterance("half", "堺の宿", intent="Hotel")])
    seats, change = project.assignments.filter(item__key="half"), api.act("ask_rest")
    assert (change["count"], seats.count()) == (1, 3)
    api.undo(change)
    assert not seats.exists()


def test_one_more_vote_is_one_more_for_each_reply_of_systems(load, annotator):
    replies = [{"text": f"返事{name}", "system": name, "votes": votes("OOOO")} for name in "xy"]
    project = load([context() | {"candidates": replies}], slug="r")
    Api(annotator(project, "boss", "researcher")).act("more_votes", votes=1)
    assert project.assignments.filter(state="open").count() == 1


def test_a_phrase_is_found_in_any_width_and_cuts_no_longer_tag():
    assert phrases.occurrences("ﾎﾃﾙとほてるとホテル", "ホテル", [Span(4, 7, "x")]) == [
        (0, 3),
        (4, 7),
        (8, 11),
    ]
    assert phrases.tagged([Span(0, 3, "station")], [(0, 2)], "city") is None


def test_an_intent_that_forbids_an_items_slot_passes_it_over(project, api):
    project.slots.get(name="city").intents.set(project.intents.filter(name="Weather"))
    assert api.preview("set_intent", api.ticked("voted", "final"), intent="Hotel")["count"] == 1


def test_suggestions_fill_only_what_is_open_and_never_reach_test(project, load, api, records):
    load(
        [
            utterance("unseen", "那覇の宿", split="test"),
            utterance("half", "堺の宿", intent="Weather", split="train"),
        ]
    )
    for item in project.items.all():
        Suggestion.objects.create(item=item, value={"intent": "Hotel", "slots": [span(0, 1)]}, run_number=7)
    assert api.act("accept_suggestions", api.ticked("voted", "open", "unseen", "half"))["count"] == 2
    assert (records()["half"]["intent"], records()["half"]["slots"]) == ("Weather", [span(0, 1)])
    assert source(project, "open") == ("model", "#7")
    assert not project.assignments.filter(item__key="open").exists()


def test_a_group_moves_whole_and_no_unchecked_label_leaves_train(project, api, records):
    assert api.act("move", api.ticked("voted"), split="test")["count"] == 2
    back = api.act("move", api.ticked("final"), split="train")
    labelling = api.act("set_intent", "key=voted", intent="Hotel")
    api.act("move", api.ticked("final"), split="test", status=400)
    assert api.undo(back)["left_alone"] == 2
    api.act("make_gold", "key=voted", status=400)
    project.items.update(split_is_named=False)
    type(project).objects.update(dev_share=0, test_share=100)
    deal_again(project)
    assert [each["split"] for each in records().values()] == ["train"] * 2 + ["test"] * 3
    api.undo(labelling)


def test_an_undo_brings_no_unchecked_label_into_test_and_parts_no_group(project, load, api):
    api.act("set_intent", "key=open", intent="Hotel")
    checked = api.act("set_intent", api.ticked("open"), intent="Weather")
    moved = api.act("move", api.ticked("open", "voted"), split="test")
    assert api.undo(checked)["left_alone"] == 1
    load([utterance("late", "遅れた発話", group="g")])
    assert api.undo(moved)["left_alone"] == 2
    assert set(project.items.filter(group="g").values_list("split", flat=True)) == {"test"}


def test_a_model_is_not_measured_on_what_it_learnt_from(load, annotator, monkeypatch):
    project = load(with_splits(labelled_utterances(40)), slug="q")
    run, asked = stored_run(project, right), []
    held = set(project.items.filter(split="test").values_list("key", flat=True))
    Api(annotator(project, "boss", "researcher")).act("move", split="test")

    def predict(run, contents, progress):
        asked.extend(each["id"] for each in contents)
        return [{"id": each["id"], "intent": "Weather", "slots": []} for each in contents]

    monkeypatch.setattr(evaluating, "predict", predict)
    evaluating.evaluate_run(run, "test", Progress())
    assert set(asked) == held


def test_more_votes_keep_the_label_and_an_undo_keeps_the_votes(project, api, annotator, records):
    change = api.act("more_votes", api.ticked("voted"), votes=2)
    assert records()["voted"]["intent"] == "Weather"
    person = annotator(project, "x")
    person.answer(work := person.work(), {"intent": "Hotel", "slots": []})
    assert work["item"]["id"] == "voted"
    assert project.assignments.get(member=person.member, item__key="voted").priority != 0  # not a random vote
    assert (api.undo(change)["count"], len(records()["voted"]["annotations"])) == (1, 4)
    assert not project.assignments.filter(item__key="voted", state="open").exists()


def test_label_next_goes_first_whatever_a_model_orders(project, load, api, annotator):
    load([utterance("last", "最後の発話", split="train")])
    api.act("label_next", "key=last")
    prioritise(project, list(project.items.order_by("pk").values_list("pk", flat=True)), Progress())
    assert annotator(project, "x").work()["item"]["id"] == "last"


def test_review_and_bringing_back(project, api, records):
    api.act("review", "intent=Hotel")
    assert waiting_for_review(project).get().key == "right"
    before = records()
    api.act("withdraw", "q=京都")
    assert (api.act("restore", "status=withdrawn")["count"], records()) == (4, before)


def test_a_ranking_project_has_the_actions_that_need_no_intent(load, annotator):
    record = context()
    for candidate in record["candidates"]:
        candidate["votes"] = votes("OOO")
    api = Api(annotator(load([record], slug="r"), "boss", "researcher"))
    assert "withdraw" in str(api.act("accept_suggestions", status=400))
    assert [api.act(action)["count"] for action in ("more_votes", "make_gold", "withdraw")] == [1, 1, 1]


def test_bad_requests_and_other_items_than_those_counted_change_nothing(project, load, api):
    token = api.preview("withdraw")["token"]
    load([utterance("late", "遅れた発話")])
    assert "Now 6 would change" in str(api.act("withdraw", token=token, status=400))
    assert "intent" in str(api.act("set_intent", intent="Nothing", status=400))
    assert "split" in str(api.act("withdraw", split="test", status=400))
    assert "colour" in str(api.act("withdraw", "colour=red", status=400))
    assert not project.changes.exists()


def test_a_reviewer_corrects_labels_and_undoes_only_their_own(project, api, annotator):
    reviewer = Api(annotator(project, "r", "reviewer"))
    reviewer.act("withdraw", status=400)
    reviewer.undo(reviewer.act("set_intent", intent="Hotel"))
    reviewer.undo(api.act("withdraw"), status=403)


def test_a_large_change_goes_on_after_a_kill_and_gives_way_to_later_work(
    project, api, records, large, monkeypatch
):
    change = api.act("set_intent", api.ticked("voted", "final", "open", "held"), intent="Hotel")
    assert change["state"] == "under_way" and cut_short(project, 1)
    held = project.items.get(key="held")
    body = {"request_id": "0" * 32, "answer": {"intent": "Weather", "slots": []}}
    api.post(f"final/{held.pk}/answer", 200, body)
    relabelling.update(project.intents.get(name="Hotel"), "Inn")
    settle(project)
    assert [each["intent"] for each in records().values()] == ["Inn"] * 3 + ["Weather", "Inn"]
    assert project.changes.values_list("count", "left_alone").get(pk=change["id"]) == (3, 1)


def test_an_undo_during_the_change_waits_for_it_and_is_asked_for_once(project, api, records, large):
    before, change = records(), api.act("withdraw")
    cut_short(project, 1)
    api.undo(change)
    assert "being undone" in str(api.undo(change, status=400))
    assert cut_short(project, 3)
    assert records() == before
