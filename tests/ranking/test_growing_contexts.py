"""Contexts that name no group, but continue one another."""

import random

import pytest
from django.core.management import CommandError

from annotation.datasets.splitting import deal_again
from annotation.projects.models import Item
from tests.samples import write

GREETING = ["こんにちは", "いらっしゃいませ", "質問があります", "どうぞ"]


def turns_of(chat, opening=()):
    return [*opening, *(f"会話{chat}の発話{turn}" for turn in range(10 - len(opening)))]


def contexts(chat, opening=(), window=99, logged=True):
    turns = turns_of(chat, opening)
    for end in range(1, len(turns), 2):
        said = [{"speaker": ["user", "system"][at % 2], "text": turns[at]} for at in range(end)]
        reply = turns[end] if logged else f"モデルの返事{chat}.{end}"
        candidates = [{"text": "知りません"}, {"text": reply}]
        yield {"id": f"{chat}/{end}", "context": said[-window:], "candidates": candidates}


def chats(count=30, **shape):
    return [record for chat in range(count) for record in contexts(chat, **shape)]


def spread(field, after=0, slug="p"):
    """The values that each chat's items have, for those with more turns than `after`."""
    found = {}
    for key, value in Item.objects.filter(project__slug=slug).values_list("key", field):
        chat, end = key.split("/")
        if int(end) > after:
            found.setdefault(chat, set()).add(value)
    return found


def assert_whole_and_apart(after=0, slug="p"):
    splits, groups = spread("split", after, slug), spread("group_digest", after, slug)
    assert {len(own) for own in [*splits.values(), *groups.values()]} == {1}
    assert len(set.union(*groups.values())) == len(groups)
    assert len(set.union(*splits.values())) > 1


@pytest.mark.parametrize(
    "shape", [{}, {"logged": False}, {"window": 3}, {"window": 4}, {"window": 5, "logged": False}]
)
def test_a_chat_is_one_group_in_one_split(load, shape):
    records = chats(**shape)
    random.Random(0).shuffle(records)
    assert load(records).report["notes"] == {}
    assert_whole_and_apart()


def test_gaps_do_not_part_a_chat(load):
    load([record for record in chats() if record["id"][-1] in "19"])
    assert_whole_and_apart()


@pytest.mark.parametrize("order", ["13579", "97531", "51937"])
def test_a_chat_stays_whole_over_several_imports(load, command, order):
    for number, end in enumerate(order):
        load([record for record in chats() if record["id"].endswith(end)])
        if number == 0:
            command("project", "p", "--set", "dev_share=40", "--set", "test_share=40")
    assert_whole_and_apart()


@pytest.mark.parametrize("length", [1, 2, 3, 4])
def test_a_common_greeting_joins_nothing(load, length):
    load(chats(opening=GREETING[:length]))
    assert_whole_and_apart(after=length)


def test_nor_when_the_chats_come_one_by_one(load):
    for chat in range(16):
        load(contexts(chat, GREETING[:2]))
    assert_whole_and_apart(after=2)


def test_a_stored_greeting_does_not_draw_every_chat_into_its_split(load):
    records = chats(opening=GREETING[:1])
    load(records[::5])
    load(records)
    assert_whole_and_apart(after=1)


def test_a_greeting_goes_with_the_chat_that_takes_up_its_reply(load):
    load(chats(opening=GREETING[:1]))
    assert_whole_and_apart()


def test_a_chat_with_a_reply_generated_again_is_one(load):
    forks = [
        record | {"id": f"{chat}/{end + 10}"}
        for chat in range(30)
        for end, record in enumerate(contexts(f"{chat}b", turns_of(chat)[:5]))
        if end > 2
    ]
    load(chats() + forks)
    assert_whole_and_apart()


def test_any_tangle_of_short_chats_is_imported_whole(load):
    draw = random.Random(0)
    for number in range(6):
        logs = [[draw.choice("あいうえ") for _turn in range(8)] for _chat in range(12)]
        records = [
            record | {"group": draw.choice([None, None, None, f"g{chat}"]), "id": f"{number}.{record['id']}"}
            for chat, log in enumerate(logs)
            for record in contexts(chat, log, window=draw.choice([3, 99]))
        ]
        assert load(records).report["added"] == 60


def test_a_greeting_that_leads_only_to_another(load):
    opening = ["やあ", "どうも", "ねえ"]
    others = [*contexts(2, ["やあ"])]
    assert load([*contexts(0, opening), *contexts(1, opening), *others]).report["added"] == 15
    assert [len(own) for own in spread("group_digest", after=1).values()] == [1, 1, 1]


def test_a_named_split_draws_its_chat(load):
    load([record | {"split": "dev" if record["id"].endswith("5") else None} for record in chats()])
    assert set.union(*spread("split").values()) == {"dev"}


@pytest.mark.parametrize("group_first", [True, False])
def test_a_named_group_and_the_contexts_that_continue_it_share_a_split(load, group_first):
    named = [each | {"group": each["id"].split("/")[0]} for each in chats() if each["id"][-1] in "13"]
    others = [each for each in chats() if each["id"][-1] not in "13"]
    for records in (named, others) if group_first else (others, named):
        load(records)
    assert_whole_and_apart()


def test_a_mined_chat_takes_the_split_of_its_stored_contexts(load, command, tmp_path):
    load(chats()[::5], "--split", "dev")
    logs = write(tmp_path / "logs.jsonl", [{"turns": turns_of(chat)} for chat in range(30)])
    command("mine", "p", logs, "--set", "candidates=2")
    assert set(Item.objects.values_list("split", flat=True)) == {"dev"}


def test_named_groups_are_never_joined(load):
    first, second, third, *_ = contexts(0)
    load([first | {"group": "a"}, second | {"group": "b"}, third])
    assert len(spread("group_digest")["0"]) == 2


def test_a_chat_that_bridges_two_splits_moves_nothing_and_is_reported(load, export):
    first, second, third, *_ = contexts(0, window=3)
    load([first], "--split", "train")
    load([third], "--split", "test")
    [(sentence, names)] = load([second]).report["notes"].items()
    assert "several splits" in sentence and names == ["0/3"]
    assert [record["split"] for record in export()] == ["train", "test", "train"]
    assert len(spread("group_digest")["0"]) == 1


def test_a_refused_import_regroups_nothing(load):
    first, second, third, *_ = contexts(0, window=3)
    load([first, third])
    with pytest.raises(CommandError, match="other text"):
        load([second, third | {"id": first["id"]}])
    assert len(spread("group_digest")["0"]) == 2


def test_dealing_again_joins_what_was_stored_apart(load):
    project = load(chats(opening=GREETING[:2]))
    for item in project.items.all():
        project.items.filter(pk=item.pk).update(group_digest=f"{item.pk:024}")
    project.dev_share = project.test_share = 30
    project.save(update_fields=["dev_share", "test_share"])
    deal_again(project)
    assert_whole_and_apart(after=2)


def test_an_export_keeps_the_chats_and_gains_no_group(load, export):
    load(chats(opening=GREETING[:1]))
    exported = export()
    assert load(exported, slug="copy").report["notes"] == {}
    assert_whole_and_apart(slug="copy")
    assert export(slug="copy") == exported and not any("group" in record for record in exported)
