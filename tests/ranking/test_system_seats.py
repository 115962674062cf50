"""Collecting votes on systems' replies: blind, in full, once each, and for a system that comes late."""

import random
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.corrections.editing import ASK_AGAIN, KEEP, edit_item
from annotation.crowd import campaigns
from annotation.datasets.splitting import deal_again
from annotation.quality import reviewing
from annotation.quality.reconfiguring import save_settings
from annotation.work import seats
from annotation.work.models import Assignment, SeatState
from annotation.work.rejecting import set_rejected
from ranking.systems import sampling
from ranking.systems.reason_counts import count_reasons
from tests.annotation.crowd.steps import Stranger
from tests.samples import context, votes, write


def compared(key="c1", systems="ab", **more):
    return context(key, [{"system": name, "text": f"{name}の返事"} for name in systems], **more)


@pytest.fixture
def add(load):
    return lambda *candidates, key="c1": load([context(key) | {"candidates": list(candidates)}])


@pytest.fixture
def late(add):
    return lambda name="e", key="c1": add({"system": name, "text": f"{name}の返事"}, key=key)


def texts(work):
    return sorted(each["text"] for each in work["item"]["candidates"])


def do(person, grade="X"):
    """Grade the next item, and hand back the one that comes after it."""
    work = person.work()
    following = person.grade(work, grade * 30).json()["next"]
    if following["assignment"]:
        seats.release(person.member.project, Assignment.objects.filter(pk=following["assignment"]), "expired")
    return work


def open_seats(project):
    return project.assignments.filter(state=SeatState.OPEN).count()


def voters(record):
    return ["".join(vote["annotator"] for vote in each.get("votes", [])) for each in record["candidates"]]


def configure(project, **rules):
    project.rule_values = rules
    save_settings(project)


def test_all_replies_are_on_one_page_with_no_circle_required_and_no_system_in_sight(load, annotator, export):
    names = [f"model{number}" for number in range(12)]
    project = load([context("c1", [{"system": name, "id": name} for name in names])])
    orders = []
    for name in "xyz":
        work = do(annotator(project, name))
        assert "model" not in str(work) and work["item"]["page_size"] == 12
        orders.append(tuple(each["text"] for each in work["item"]["candidates"]))
    assert len(set(orders)) == 3
    assert [each["score"] for each in export()[0]["candidates"]] == [-10] * 12


@pytest.mark.parametrize(
    ("key", "system", "is_shown"),
    [
        ("alpha7", "alpha", False),
        ("vendor.jsonl:1-2", "alpha", False),
        ("B-7", "b", False),
        ("c7", "c", True),
    ],
)
def test_an_id_that_names_its_system_is_not_shown(load, annotator, key, system, is_shown):
    project = load([compared(key, [system])])
    assert (annotator(project, "x").work()["item"]["id"] == key) == is_shown


def test_practice_does_not_list_the_replies_in_the_order_of_their_systems(load):
    kind, known = load([compared()]).kind, {"grades": {"r0": "O", "r1": "O"}}
    listed = []
    for systems in ("ab", "ba"):
        content = kind.parse(compared(systems=systems))[0].content
        listed.append([check[0] for check in kind.marking.checks(content, known, known, False)])
    assert listed == [["aの返事", "bの返事"]] * 2


def test_a_reviewer_cannot_tell_the_system_by_place_or_id(load, annotator):
    replies = [{"system": name, "text": name, "score": 10, "correct": True} for name in "ab"]
    project = load([context(f"c{number}", replies) for number in range(12)])
    reviewer = annotator(project, "r", "reviewer")
    shown = [
        reviewer.client.get(f"/api/v1/projects/p/final/{item.pk}/").json()["item"]["candidates"]
        for item in project.items.all()
    ]
    assert {each[0]["text"] for each in shown} == {"a", "b"}
    assert len({candidate["id"] for each in shown for candidate in each}) == 24


def test_the_same_reply_is_graded_once_and_counts_for_both(load, add, annotator, export):
    same = [
        {"system": "a", "text": "はい"},
        {"system": "b", "text": "いいえ"},
        {"system": "c", "text": "はい"},
    ]
    project = load([context("c1", same)], "--overlap", 1)
    assert texts(do(annotator(project, "x"), "O")) == ["いいえ", "はい"]
    add({"system": "d", "text": "はい"})
    assert open_seats(project) == 0
    assert [each["score"] for each in export()[0]["candidates"]] == [10] * 4
    [item] = project.items.all()
    judgments = seats.answers_so_far([item])[item.pk]
    assert len(project.kind.consensus.observe(judgments).units) == 2


@pytest.mark.parametrize(
    ("edited", "answers", "scores"),
    [
        (0, KEEP, [10, 10, 10]),
        (0, ASK_AGAIN, [None, 10, 10]),
        (2, KEEP, [10, 10, 10]),
        (2, ASK_AGAIN, [10, 10, None]),
    ],
)
def test_a_late_system_keeps_the_votes_that_it_shared_through_an_edit(
    load, add, annotator, export, edited, answers, scores
):
    project = load([compared()], "--overlap", 1)
    do(annotator(project, "x"), "O")
    add({"system": "e", "text": "aの返事"})
    edit_item(project.items.get(), None, {f"reply-{edited}": "直した返事"}, answers)
    assert [each.get("score") for each in export()[0]["candidates"]] == scores
    assert open_seats(project) == scores.count(None)


def test_a_late_system_goes_to_those_who_graded_the_others(load, late, annotator, export):
    project = load([compared()])
    people = [annotator(project, name) for name in "xyz"]
    for person in people:
        do(person, "O")
    late()
    assert open_seats(project) == 3
    assert [texts(do(person)) for person in people] == [["eの返事"]] * 3
    assert open_seats(project) == 0 and people[0].work()["reason"] == "finished"
    [record] = export()
    assert voters(record) == ["xyz"] * 3
    assert [each["score"] for each in record["candidates"]] == [10, 10, -10]


def test_a_system_that_comes_halfway_costs_no_more_seats_than_it_lacks_votes(load, late, annotator, export):
    project = load([compared()])
    x, y, z = (annotator(project, name) for name in "xyz")
    do(x)
    held = y.work()
    late()
    assert open_seats(project) == 3
    assert len(texts(do(z))) == 3
    assert texts(y.grade(held, "XX").json()["next"]) == ["eの返事"]
    do(y), do(x)
    assert voters(export()[0]) == ["xyz"] * 3 and open_seats(project) == 0


def test_no_one_is_offered_an_item_with_nothing_left_for_them(load, late, annotator):
    project = load([compared()], "--overlap", 1)
    x, y = annotator(project, "x"), annotator(project, "y")
    do(x)
    late()
    do(y)
    late("f")
    set_rejected(y.member, True)
    assert texts(do(x)) == ["eの返事", "fの返事"]
    assert x.work()["assignment"] is None


def test_imported_votes_leave_seats_for_the_replies_that_lack_them(load, annotator):
    project = load([context("c1", [{"system": "a", "votes": votes("OOO")}, {"system": "b"}])])
    assert open_seats(project) == 3
    assert texts(annotator(project, "x").work()) == ["返事1"]


def test_a_late_candidate_without_a_system_gets_its_votes_too(load, add, annotator, export):
    project = load([context("c1", 2)], "--overlap", 1)
    x = annotator(project, "x")
    do(x, "O")
    add({"text": "後から"})
    assert texts(do(x)) == ["後から"]
    [record] = export()
    assert voters(record) == ["x"] * 3 and "late" not in record["candidates"][2]


def test_a_late_answer_counts_only_where_all_its_replies_still_lack_votes(load, late, annotator):
    project = load([compared()], "--overlap", 1)
    x, y = annotator(project, "x"), annotator(project, "y")
    slow = x.work()
    Assignment.objects.filter(pk=slow["assignment"]).update(expires_at=timezone.now() - timedelta(hours=1))
    do(y)
    late()
    assert texts(x.grade(slow, "XX").json()["next"]) == ["eの返事"]
    assert Assignment.objects.get(pk=slow["assignment"]).state == SeatState.SURPLUS


@pytest.mark.parametrize("seed", range(3))
def test_every_reply_ends_with_its_votes_whatever_the_order_of_events(load, late, annotator, export, seed):
    chance, project = random.Random(seed), load([compared("c1"), compared("c2")], "--overlap", 2)
    people, coming, seen = [annotator(project, name) for name in "xyz"], list("efg"), Counter()

    def answer(person):
        if (work := person.work())["assignment"]:
            seen.update((person.member.name, work["item"]["id"], text) for text in texts(work))
            assert person.grade(work, "X" * 9).status_code == 200
        return work["assignment"]

    for _ in range(14):
        step = chance.random()
        if step < 0.25 and coming:
            late(coming.pop(), chance.choice(["c1", "c2"]))
        elif step < 0.4:
            project.assignments.filter(state=SeatState.LEASED).update(expires_at=timezone.now())
        else:
            answer(chance.choice(people))
    while any(map(answer, people)):
        pass
    assert {len(names) for record in export() for names in voters(record)} == {2}
    assert set(seen.values()) == {1}


def test_the_one_vote_design_gives_a_random_share_its_full_votes(load, annotator, export):
    project = load([compared(f"c{number}") for number in range(100)])
    assert open_seats(project) == 300
    configure(project, full_share=20)
    sizes = Counter(Counter(project.assignments.values_list("item", flat=True)).values())
    assert sizes.keys() == {1, 3} and 10 <= sizes[3] <= 30
    key = do(annotator(project, "x"))["item"]["id"]
    assert [record["id"] for record in export() if "score" in record["candidates"][0]] == [key]


def test_without_systems_the_design_spares_dev_and_test(load):
    project = load([context("c1", split="train"), context("c2", split="test")])
    configure(project, full_share=0)
    assert Counter(project.assignments.values_list("item__key", flat=True)) == {"c1": 1, "c2": 3}


def test_items_that_are_split_again_into_test_get_their_full_votes(load):
    project = load([context(f"c{number}") for number in range(20)])
    configure(project, full_share=0)
    project.test_share = 60
    save_settings(project)
    deal_again(project)
    seats_of = Counter(project.assignments.values_list("item__split", "item"))
    assert {(split == "train", count) for (split, _), count in seats_of.items()} == {(True, 1), (False, 3)}


def test_each_person_gets_the_systems_evenly_and_in_a_drawn_order(load, annotator):
    project = load([compared(f"{number}", "1b3"[number // 15]) for number in range(45)], "--overlap", 1)
    people = [annotator(project, name) for name in "xyz"]
    got = [[], [], []]
    for _ in range(6):
        for person, own in zip(people, got, strict=True):
            work = person.work()
            person.grade(work, "X")
            own.append(int(work["item"]["id"]))
    for own in got:
        assert Counter(number // 15 for number in own) == {0: 2, 1: 2, 2: 2}
    assert max(number % 15 for own in got for number in own) > 9


def test_votes_on_a_picked_item_are_no_part_of_the_random_sample(load, annotator):
    project = load([compared("c1"), compared("c2")], "--overlap", 2)
    project.assignments.filter(item__key="c2").update(priority=-1)
    for person in [annotator(project, name) for name in "xy"]:
        do(person), do(person)
    assert sampling.picked_votes(project) == {project.items.get(key="c2").pk: {"x", "y"}}


def test_a_vote_that_replaces_one_on_a_picked_item_is_picked_too(load, annotator):
    project = load([compared()], "--overlap", 2)
    project.assignments.update(priority=-1)
    x, y, z = (annotator(project, name) for name in "xyz")
    do(x), do(y)
    set_rejected(y.member, True)
    do(z)
    assert list(sampling.picked_votes(project).values()) == [{"x", "z"}]


def test_contexts_that_come_after_a_pilot_are_warned_of_until_they_catch_up(
    load, annotator, command, tmp_path
):
    project = load([compared("c1")], "--overlap", 1)
    x = annotator(project, "x")
    do(x)
    load([compared("c2")])
    command("judge", "p", "j", "--file", write(tmp_path / "j.jsonl", [{"id": "c1", "grades": {"r0": "O"}}]))
    assert "not yet random" in command("systems", "p", "--judge", "j", "--json")
    do(x)
    assert "not yet random" not in command("systems", "p", "--judge", "j", "--json")


def test_reasons_that_copies_share_count_once_for_a_system(load, annotator):
    project = load([compared(), compared() | {"id": "c2"}], "--overlap", 1)
    x = annotator(project, "x")
    work = x.work()
    x.grade(work, "XX", reasons={each["id"]: "repetition" for each in work["item"]["candidates"]})
    [counted] = count_reasons(project)["reasons"]
    assert (counted["votes"], counted["by_system"]) == (2, {"a": 1, "b": 1})


def test_a_reviewer_who_settles_the_late_reply_keeps_what_was_decided_before(load, late, annotator, export):
    project = load([compared()])
    x, reviewer = annotator(project, "x"), annotator(project, "r", "reviewer").member
    do(x, "O")
    item = project.items.get()
    reviewing.decide(item, reviewer, {"grades": {"r0": "T"}})
    assert texts(do(annotator(project, "y"))) == ["bの返事"]
    late()
    reviewing.decide(project.items.get(), reviewer, {"grades": {"r2": "X"}})
    assert [each.get("score") for each in export()[0]["candidates"]] == [-5, None, -10]
    assert open_seats(project) == 1


def test_a_hired_worker_is_paid_for_the_late_reply_once_and_within_the_budget(load, late):
    project = load([compared("c1"), compared("c2")], "--overlap", 1)
    terms = {"items_per_worker": 9, "rate": 5, "budget": 15, "last_day": timezone.now().date()}
    campaign = project.campaigns.create(name="c", consent_text="同意", **terms)
    campaigns.set_open(campaign, True)
    worker = Stranger(campaign, "w")

    def finish():
        sizes = []
        while (work := worker.work())["assignment"]:
            sizes.append(len(work["item"]["candidates"]))
            for _ in range(2):  # the second is an edit
                worker.send(work, answer={"grades": {each["id"]: "X" for each in work["item"]["candidates"]}})
        return sizes

    assert finish() == [2, 2]
    late(key="c1"), late(key="c2")
    assert finish() == [1]
    assert (project.campaigns.get().spent, open_seats(project)) == (15, 1)


def test_the_projects_own_export_adds_nothing_after_a_late_system(load, late, annotator, export):
    project = load([compared()], "--overlap", 1)
    x = annotator(project, "x")
    do(x, "O"), late(), do(x)
    before = export()
    assert load(before).report["answers"] == 0 and export() == before
    assert open_seats(load(before, "--overlap", 1, slug="q")) == 0 and export(slug="q") == before


def test_undoing_a_late_import_closes_its_seats_and_no_one_grades_again(load, add, annotator, command):
    project = load([context("c1", 2)], "--overlap", 2)
    x = annotator(project, "x")
    do(x, "O")
    add({"text": "後から"})
    assert open_seats(project) == 2
    command("imports", "p", "--undo", project.imports.latest("pk").pk)
    assert open_seats(project) == 1 and x.work()["assignment"] is None
