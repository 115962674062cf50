import json

import pytest
from django.core.management import CommandError

from annotation.quality.models import Decision
from tests.annotation.api.conftest import api  # noqa: F401
from tests.samples import CITIES, HOSTILE, context, utterance
from tests.tiny_encoder import tiny_encoder
from tests.working import do_job

WEATHER = [f"{city}の明日の天気を教えて" for city in CITIES]
MUSIC = [f"{kind}の曲を再生して" for kind in ("ジャズ", "ロック", "演歌", "ポップス", "クラシック", "童謡")]
ALARMS = [f"{hour}時にアラームを設定" for hour in range(5, 10)]
TEXTS = [*WEATHER, *MUSIC, *ALARMS]


@pytest.fixture
def project(load):
    lines = [utterance(f"u{number}", text, split="train") for number, text in enumerate(TEXTS)]
    return load(
        [*lines, utterance("copy", WEATHER[0], split="train"), utterance("held", WEATHER[0], split="test")]
    )


@pytest.fixture
def call(api, project):  # noqa: F811
    call = api(project)

    def group(**options):
        do_job(call("post", "groups/", {"use_encoder": False, **options}, 202)["id"])
        return listed()

    def listed():
        return [call("get", f"groups/{each['id']}/") for each in call.rows("groups/")]

    def name(group, intent, without=(), status=201):
        lines = [line["item"] for line in group["lines"] if line["text"] not in without]
        return call("post", f"groups/{group['id']}/name/", {"intent": intent, "lines": lines}, status)

    call.group, call.listed, call.name = group, listed, name
    return call


def texts(group):
    return {line["text"] for line in group["lines"]}


def intents(export):
    return {record["id"]: record["intent"] for record in export() if "intent" in record}


def test_groups_come_largest_first_with_their_telling_words_and_without_test_items(call):
    groups = call.group(count=3)
    assert [texts(each) for each in groups] == [set(WEATHER), set(MUSIC), set(ALARMS)]
    assert [(each["size"], each["texts"]) for each in groups] == [(11, 10), (6, 6), (5, 5)]
    for group, word in zip(groups, ["天気", "再生", "アラーム"], strict=True):
        assert word in group["words"][:3] and "を" not in group["words"]


def test_a_name_reaches_the_ticked_lines_and_their_copies_in_train_as_one_change(call, project, export):
    weather, *_ = call.group(count=3)
    change = call.name(weather, " Weather ", without=WEATHER[2:])
    assert change["count"] == 3 and intents(export) == dict.fromkeys(["u0", "u1", "copy"], "Weather")
    assert set(Decision.objects.values_list("source", "source_name")) == {("rule", "discover")}
    left = call.listed()[-1]
    assert left["is_remnant"] and texts(left) == set(WEATHER[2:])

    undo = call("post", f"changes/{change['id']}/undo/", status=201)
    assert intents(export) == {} and not project.intents.exists() and call.listed()[0] == weather
    call("post", f"changes/{undo['id']}/undo/", status=201)
    assert len(intents(export)) == 3 and project.intents.get().name == "Weather"


def test_an_undo_keeps_an_intent_that_was_there_before_or_that_others_have(call, project, export):
    project.intents.create(name="Alarm", former_names=["Wake"])
    weather, music, alarms = call.group(count=3)
    changes = [call.name(weather, "Ask"), call.name(alarms, "wake")]
    call.name(music, "ＡＳＫ")
    assert set(intents(export).values()) == {"Ask", "Alarm"}
    for change in changes:
        call("post", f"changes/{change['id']}/undo/", status=201)
    assert [intent.name for intent in project.intents.all()] == ["Alarm", "Ask"]


def test_a_stale_or_forged_list_of_lines_changes_no_other_label(call, project, export):
    weather, music, _ = call.group(count=3)
    call.name(weather, "Weather", without=WEATHER[1:])
    foreign = [*music["lines"], {"item": project.items.get(key="held").pk, "text": ""}]
    call.name(weather | {"lines": foreign}, "Forged", status=400)
    call.name(weather | {"lines": weather["lines"] + foreign}, "Other")
    assert intents(export) == {"u0": "Weather", "copy": "Weather"} | {f"u{n}": "Other" for n in range(1, 10)}
    call.name(weather, "Again", status=404)
    call.name(music, " ", status=400)
    project.intents.filter(name="Other").update(retired=True)
    assert "retired" in str(call.name(music, "Other", status=400))
    assert project.intents.count() == 2


def test_groups_are_merged_split_and_made_again_from_what_is_left(call):
    weather, music, alarms = call.group(count=3)
    merged = call("post", "groups/merge/", {"groups": [alarms["id"], music["id"]]})
    assert texts(merged) == {*MUSIC, *ALARMS} and {"再生", "アラーム"} <= set(merged["words"])
    call("post", "groups/merge/", {"groups": [alarms["id"], music["id"]]}, 400)
    job = call("post", f"groups/{merged['id']}/split/", {"count": 2}, 202)
    assert "being made" in str(call("post", "groups/", {}, 400))
    do_job(job["id"])
    assert [texts(each) for each in call.listed()] == [set(MUSIC), set(ALARMS), set(WEATHER)]
    call.name(weather, "Weather")
    [rest] = call.group(count=1)
    assert texts(rest) == {*MUSIC, *ALARMS}
    call.name(rest, "Other")
    assert "nothing to group" in str(call("post", "groups/", {}, 400))


def test_a_word_that_is_masked_later_is_no_longer_shown(call, project):
    assert "天気" in call.group(count=3)[0]["words"]
    call("post", "privacy/details/", {"action": "mask", "texts": ["天気"]}, 204)
    assert "天気" not in json.dumps(call.listed(), ensure_ascii=False)


def test_the_encoder_is_used_where_there_is_one_and_its_vectors_are_kept(
    call, project, settings, tmp_path, monkeypatch
):
    settings.ENCODERS = [str(tiny_encoder(tmp_path / "encoder"))]
    first, *_ = call.group(count=2, use_encoder=True)
    monkeypatch.delattr("annotation.training.embedding.run_child")
    do_job(call("post", f"groups/{first['id']}/split/", {"count": 2}, 202)["id"])
    assert [group.encoder for group in project.groups.all()] == settings.ENCODERS * 3


def test_without_the_encoder_the_page_says_so(call, project, settings, monkeypatch, browser_of):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    settings.ENCODERS = ["nobody/nothing"]
    assert len(call.group(count=3, use_encoder=True)) == 3
    assert "made without it" in browser_of(project).get("/p/p/nlu/discover/").text


def test_the_pages_keep_text_as_text_and_the_ticks_after_an_error(load, browser_of):
    project = load([utterance("a", HOSTILE), utterance("b", "天気")], "--split", "train")
    client = browser_of(project)
    client.post("/p/p/nlu/discover/", {"count": 1})
    do_job(project.jobs.get(task="group-utterances").pk)
    address = f"/p/p/nlu/discover/{project.groups.get().pk}/"
    refused = client.post(address, {"intent": " ", "lines": [project.items.get(key="a").pk, "²"]}).text
    assert refused.count(" checked>") == 1
    for shown in (refused, client.get("/p/p/nlu/discover/").text):
        assert "&lt;img" in shown and "<img src=x" not in shown


def test_the_overview_leads_raw_lines_to_discover(project, browser_of):
    assert 'data-step="discover"' in browser_of(project).get("/p/p/").text


def test_clusters_has_every_utterance_and_reads_no_label(project, load, command):
    def clusters(slug, *options):
        lines = map(json.loads, command("clusters", slug, "--no-encoder", *options).splitlines())
        return {line["id"]: line["cluster"] for line in lines}

    found = clusters("p", "--count", 3)
    assert list(found.values()) == [0] * 10 + [1] * 6 + [2] * 5 + [0, 0]
    load([utterance(f"u{n}", text, intent=f"i{n % 2}") for n, text in enumerate(TEXTS)], slug="labelled")
    assert clusters("labelled", "--count", 3).items() <= found.items()
    load([utterance()], slug="one")
    assert clusters("one", "--count", 9) == {"u1": 0}
    load([context()], slug="chat")
    for slug, options in (("chat", []), ("p", ["--count", 0])):
        with pytest.raises(CommandError):
            clusters(slug, *options)
