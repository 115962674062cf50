import json

import pytest

from annotation.changes.operations import operation_of
from annotation.corrections import deciding, undoing
from annotation.corrections.editing import edit_item
from annotation.projects.models import Item, Project
from annotation.quality import reviewing
from annotation.quality.filtering import EVERYTHING, ItemFilter
from annotation.quality.gold_items import make_gold
from annotation.quality.progress import members_at_work
from annotation.quality.scoring import score
from annotation.web.item_rows import item_rows
from annotation.work import gold
from annotation.work.models import Answer, Suggestion
from annotation.work.rejecting import set_rejected
from annotation.work.withholding import set_withdrawn
from nlu import relabelling
from tests.annotation.work.steps import act
from tests.samples import context, span, utterance

KNOWN = [
    utterance("yes", "ええ", intent="Yes", slots=[], split="train"),
    utterance("no", "那覇は嫌", intent="No", slots=[span(0, 2)], split="train"),
]


def copies(*keys, text="はい", split="train", **more):
    return [utterance(key, text, split=split, **more) for key in keys]


@pytest.fixture
def start(load, annotator):
    def begin(records, overlap=2):
        project = load([*records, *KNOWN], "--overlap", overlap)
        project.people = [annotator(project, name) for name in "ab"]
        project.boss = annotator(project, "boss", "researcher")
        return project

    return begin


def work_through(person, intent="Yes", slots=()):
    """Gives the ids that they were handed."""
    seen, work = [], person.work()
    while work["assignment"]:
        seen.append(work["item"]["id"])
        work = person.answer(work, {"intent": intent, "slots": list(slots)}).json()["next"]
    return seen


def finish(project, *intents, slots=()):
    return [work_through(each, intent, slots) for each, intent in zip(project.people, intents, strict=False)]


@pytest.fixture
def labels(export):
    def intents():
        score(Project.objects.get(slug="p"))
        exported = {each["id"]: each.get("intent") for each in export() if each["id"] not in ("yes", "no")}
        stored = Item.in_use.filter(project__slug="p", key__in=exported).values_list("key", "score__label")
        assert {key: label.get("intent") for key, label in stored} == exported
        return exported

    return intents


def open_seats(project):
    return sorted(project.assignments.filter(state="open").values_list("item__key", flat=True))


def counted(command):
    figures = json.loads(command("stats", "p", "--json"))
    return figures["items"], figures["answers"]


def test_a_text_is_labelled_once_and_every_copy_gets_the_label(start, labels, command, export):
    project = start(
        [*copies("u1", "u2", "u3"), *copies("wide", text="はい。"), *copies("held", split="test")]
    )
    assert dict(project.items.filter(occurrences__gt=1).values_list("key", "occurrences")) == dict.fromkeys(
        ["u1", "u2", "u3", "held"], 4
    )
    assert finish(project, "Yes", "Yes") == [["u1", "wide", "held"]] * 2
    assert set(labels().values()) == {"Yes"}
    assert counted(command) == (7, 6)
    assert export()[1] == {**copies("u2")[0], "copy_of": "u1", "intent": "Yes", "slots": []}


def test_a_late_copy_gets_the_label_and_follows_a_rejection(start, load, labels):
    project = start(copies("u1"))
    finish(project, "Yes", "Yes")
    load(copies("late"))
    assert (labels(), open_seats(project)) == ({"u1": "Yes", "late": "Yes"}, [])
    set_rejected(project.people[0].member, True)
    assert (labels(), open_seats(project)) == ({"u1": None, "late": None}, ["u1"])


def test_an_imported_label_or_vote_stays_with_its_id(start, load, labels):
    voted = [{"annotator": name, "intent": "No", "slots": []} for name in "xy"]
    project = start(
        [*copies("final", intent="No"), *copies("voted", annotations=voted), *copies("u1", "u2", "u3")]
    )
    load([*copies("u1", intent="No"), *copies("u3", annotations=voted)])
    assert finish(project, "Yes", "Yes") == [["u2"]] * 2
    assert labels() == {"final": "No", "voted": "No", "u1": "No", "u2": "Yes", "u3": "No"}


def test_an_export_imports_as_the_same_records_and_as_no_news(start, load, export, command):
    project = start([*copies("u1", "u2", "u3", "u4"), *copies("t1", "t2", split="test")])
    finish(project, "Yes", "Yes")
    act(project, "withdraw", "u1")
    act(project, "set_intent", "u3", intent="No")
    load(copies("w1", "w2", text="さあ"))
    records = export()
    assert [each["id"] for each in records if "annotations" in each] == ["u2", "t1"]
    load(records, "--overlap", 2, slug="q")
    assert export(slug="q") == records
    assert json.loads(command("stats", "q", "--json"))["answers"] == 4
    load([each for each in records if each["id"] != "u3"])
    assert export() == records
    assert Answer.objects.filter(assignment__project=project).count() == 4


def test_a_copy_whose_first_record_is_missing_keeps_its_label(load, export):
    load(copies("u2", copy_of="gone", intent="Yes"))
    assert export() == copies("u2", intent="Yes")


@pytest.mark.parametrize("key", ["u1", "u2"])
def test_one_copy_is_corrected_apart(start, labels, key):
    project = start(copies("u1", "u2", "u3"))
    finish(project, "Yes", "Yes")
    item = project.items.get(key=key)
    assert len(reviewing.takeable(item)) == 2
    deciding.decide(item, project.boss.member, {"intent": "No", "slots": []})
    assert labels() == {"u1": "Yes", "u2": "Yes", "u3": "Yes", key: "No"}


def test_a_dispute_is_reviewed_once_for_all_copies_and_those_to_come(start, load, labels):
    project = start(copies("u1", "u2", "u3"))
    finish(project, "Yes", "No")
    score(project)
    [item] = reviewing.waiting_for_review(project)
    change = deciding.decide(item, project.boss.member, {"intent": "No", "slots": []})
    assert (change.count, set(labels().values())) == (3, {"No"})
    undoing.undo(change)
    assert set(labels().values()) == {None}
    deciding.decide(item, project.boss.member, {"intent": "Yes", "slots": []})
    load(copies("late"))
    assert labels() == dict.fromkeys(["u1", "u2", "u3", "late"], "Yes")


@pytest.mark.parametrize("action", ["withdraw", "set_intent"])
def test_the_seats_pass_to_a_copy_even_under_a_lease(start, labels, command, action):
    project = start(copies("u1", "u2", "u3"))
    first, second = project.people
    work_through(first)
    held = second.work()
    change = act(project, action, "u1", **{"intent": "No"} if action == "set_intent" else {})
    assert second.answer(held, {"intent": "Yes", "slots": []}).json()["next"]["reason"] == "finished"
    assert labels() == {"u2": "Yes", "u3": "Yes"} | ({"u1": "No"} if action == "set_intent" else {})
    undoing.undo(change)
    assert (set(labels().values()), counted(command)) == ({"Yes"}, (5, 2))


def test_gold_leaves_its_copies_their_seats_and_is_not_shown_to_who_labelled_them(start, labels):
    project = start(copies("u1", "u2"))
    finish(project, "Yes", "Yes")
    make_gold(project.items.get(key="u1"))
    set_rejected(project.people[0].member, True)
    assert open_seats(project) == ["u2"]
    member = project.people[1].member
    assert not gold._unseen(project.pk, member.pk, "").exists()


@pytest.mark.parametrize("key", ["u1", "u2"])
def test_a_moved_copy_keeps_the_label_and_its_votes_count_once(start, labels, command, export, key):
    project = start([copies(each, group=each)[0] for each in ("u1", "u2", "u3")])
    finish(project, "Yes", "Yes")
    change = act(project, "move", key, split="test")
    assert (set(labels().values()), open_seats(project), counted(command)) == ({"Yes"}, [], (5, 2))
    assert len(export("--split", "test")[0]["annotations"]) == 2
    undoing.undo(change)
    assert project.items.exclude(copy_of=None).count() == 2
    assert Answer.objects.count() == 2


def test_splitting_again_gives_each_split_its_own_seats(load, annotator):
    project = load(
        [utterance(f"u{number}", "はい", group=f"g{number}") for number in range(30)], "--overlap", 1
    )
    boss = annotator(project, "boss", "researcher").client
    for shares in ({"dev_share": 0, "test_share": 0}, {"dev_share": 0, "test_share": 50}):
        body = shares | {"deal_again": True}
        assert (
            boss.patch("/api/v1/projects/p/settings/", body, content_type="application/json").status_code
            == 200
        )
        seated = project.assignments.values_list("item__split", flat=True)
        assert sorted(seated) == sorted(set(project.items.values_list("split", flat=True)))
    assert len(seated) == 2


def test_undoing_the_first_import_leaves_the_later_copies_one_set_of_seats(load, command):
    project = load(copies("u1", "u2"), "--overlap", 2)
    load(copies("v1", "v2"))
    command("imports", "p", "--undo", project.imports.earliest("pk").pk)
    assert open_seats(project) == ["v1", "v1"]
    assert list(project.items.values_list("occurrences", flat=True)) == [2, 2]


def test_contexts_share_their_votes_whatever_their_candidates_are_called(load, annotator, export, command):
    def named(key):
        record = context("c", [{"id": f"{key}-{at}"} for at in range(2)], split="train")
        return record | {"id": key}

    project = load([named("c1"), named("c2"), named("c3")])
    people = [annotator(project, name) for name in "abc"]
    project.boss = annotator(project, "boss", "researcher")
    held = [each.work() for each in people]

    def grade(person, work):
        grades = ["O" if each["text"] == "返事0" else "X" for each in work["item"]["candidates"]]
        assert person.grade(work, grades).json()["next"]["assignment"] is None

    grade(people[0], held[0])
    act(project, "withdraw", "c1")
    grade(people[1], held[1])
    grade(people[2], held[2])
    records = export()
    assert [[each["correct"] for each in record["candidates"]] for record in records] == [[True, False]] * 2
    assert counted(command) == (2, 3)
    load(records, slug="q")
    assert export(slug="q") == records


@pytest.mark.parametrize("key", ["u1", "u2"])
def test_an_edited_copy_takes_its_votes_along_and_an_undo_brings_it_back(start, export, command, key):
    project = start(copies("u1", "u2", "u3", text="札幌です"))
    finish(project, "Yes", "Yes", slots=[span(0, 2)])
    before = export()
    change = edit_item(project.items.get(key=key), None, {"text": "あの札幌です"})
    records = {each["id"]: each for each in export()}
    assert [each["slots"] for each in records[key]["annotations"]] == [[span(2, 4)]] * 2
    assert (records[key]["slots"], records["u3"]["slots"]) == ([span(2, 4)], [span(0, 2)])
    assert (open_seats(project), counted(command)) == ([], (5, 2))
    assert [each.done for each in members_at_work(project)] == [1, 1, 0]
    undoing.undo(change)
    assert (export(), Answer.objects.count()) == (before, 2)


def test_an_update_changes_the_copy_whose_label_was_changed_and_no_other(start, load, export, labels):
    project = start(copies("u1", "u2", "u3"))
    finish(project, "Yes", "Yes")
    load([each | {"intent": "No"} if each["id"] == "u2" else each for each in export()], "--update")
    assert labels() == {"u1": "Yes", "u2": "No", "u3": "Yes"}
    assert list(
        project.items.filter(
            text_digest=project.items.first().text_digest, decision__isnull=False
        ).values_list("key", flat=True)
    ) == ["u2"]


def test_a_rejection_under_way_reaches_votes_that_pass_to_a_copy(start, labels, monkeypatch):
    project = start(copies("u1", "u2"))
    finish(project, "Yes", "Yes")
    monkeypatch.setattr("annotation.changes.starting.SMALL", -1)
    set_rejected(project.people[0].member, True)
    [walk] = operation_of(change := project.changes.get())(change, project).passes()
    keys = list(walk.keys())
    set_withdrawn(project, keys, True)
    walk.apply(keys)
    assert list(project.assignments.order_by("pk").values_list("item__key", "state")) == [
        ("u2", state) for state in ("rejected", "submitted", "open")
    ]


def test_masked_copies_go_on_sharing(start, load, export, command):
    text = "090-1234-5678に電話"
    project = start(copies("u1", "u2", text=text))
    command("privacy", "p", "--mask-all")
    load(copies("late", text=text))
    assert finish(project, "Yes", "Yes") == [["u1"]] * 2
    assert [("1234" in each["text"], each["intent"]) for each in export() if "電話" in each["text"]] == [
        (False, "Yes")
    ] * 3


def test_an_item_that_was_edited_into_a_copy_leaves_that_texts_votes_on_an_undo(start, load, labels):
    project = start(copies("u1"))
    finish(project, "Yes", "Yes")
    load(copies("other", text="いいえ"), "--overlap", 2)
    change = edit_item(project.items.get(key="other"), None, {"text": "はい"})
    assert (labels()["other"], open_seats(project)) == ("Yes", [])
    undoing.undo(change)
    assert (labels(), open_seats(project)) == ({"u1": "Yes", "other": None}, ["other"] * 2)


@pytest.mark.parametrize("key", ["u1", "u2", None])
def test_a_decision_is_taken_back_from_all_the_copies_that_it_reached(start, load, labels, key):
    project = start(copies("u1", "u2", "u3"))
    finish(project, "Yes", "No")
    change = deciding.decide(project.items.get(key="u1"), project.boss.member, {"intent": "No", "slots": []})
    load(copies("late", "late-apart"))
    act(project, "set_intent", "u3", "late-apart", intent="Yes")
    decided = labels()
    assert decided["late"] == "No"
    if key:
        deciding.withdraw(project.items.get(key=key), None)
    else:
        undoing.undo(change)
    assert labels() == {"u1": None, "u2": None, "late": None, "u3": "Yes", "late-apart": "Yes"}
    undoing.undo(project.changes.latest("pk"))
    assert labels() == decided


def test_a_filter_by_annotator_or_source_finds_the_copies(start):
    project = start([*copies("u1", "u2"), *copies("other", text="いいえ")])
    first = project.people[0]
    first.answer(first.work(), {"intent": "Yes", "slots": []})
    for query in (f"member={first.member.pk}", "source=person"):
        assert [each.key for each in ItemFilter.parse(query).items_of(project)] == ["u1", "u2"]


def test_a_copy_shows_its_texts_suggestion_and_takes_its_answers(start, labels):
    project = start(copies("u1", "u2"))
    first, second = project.items.filter(occurrences=2).order_by("pk")
    Suggestion.objects.create(item=first, value={"intent": "Yes", "slots": []})
    assert [len(row.opinions) for row in item_rows(project, [first.pk, second.pk], EVERYTHING)] == [1, 1]
    assert list(ItemFilter.parse("source=model").items_of(project)) == [first, second]
    finish(project, "Yes", "No")
    address, body = f"/api/v1/projects/p/items/{second.pk}/decision/", {"answer": Answer.objects.last().pk}
    assert project.boss.client.put(address, body, content_type="application/json").status_code < 300
    assert labels() == {"u1": "No", "u2": "No"}


@pytest.fixture
def merged(start):
    """Three copies that were voted “Yes”, which was then merged into “No”."""
    project = start([copies(each, group=each)[0] for each in ("u1", "u2", "u3")])
    finish(project, "Yes", "Yes")
    relabelling.merge(project.intents.get(name="Yes"), project.intents.get(name="No"))
    project.merging = project.changes.latest("pk")
    return project


@pytest.mark.parametrize(
    "steps",
    [
        ["withdraw u1", "undo u1"],
        ["move u2 test"],
        ["move u1 test", "edit u3", "move u2 dev"],
        ["move u2 test", "move u2 train"],
        ["edit u1"],
    ],
    ids=", ".join,
)
def test_undoing_a_merge_reaches_votes_that_have_passed_to_a_copy(merged, export, labels, steps):
    for action, key, *split in map(str.split, steps):
        if action == "edit":
            edit_item(merged.items.get(key=key), None, {"text": "はいはい"})
        elif action == "undo":
            undoing.undo(merged.changes.latest("pk"))
        else:
            act(merged, action, key, **dict(zip(["split"], split, strict=False)))
    assert undoing.undo(merged.merging).left_alone == 0
    assert labels() == dict.fromkeys(["u1", "u2", "u3"], "Yes")
    assert {vote["intent"] for each in export() for vote in each.get("annotations", ())} == {"Yes"}


def test_the_undo_of_a_merge_catches_up_with_votes_that_pass_to_a_copy_meanwhile(merged, labels, monkeypatch):
    monkeypatch.setattr("annotation.changes.starting.SMALL", -1)
    change = undoing.undo(merged.merging)
    [walk] = operation_of(change)(change, merged).passes()
    keys = list(walk.keys())
    set_withdrawn(merged, [merged.items.get(key="u1").pk], True)
    walk.apply(keys)
    assert (labels(), change.left_alone) == ({"u2": "Yes", "u3": "Yes"}, 0)
