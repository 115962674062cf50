import pytest

from annotation.quality.filtering import ItemFilter
from annotation.quality.sorting import listed
from tests.samples import context, utterance

TEXTS = {
    "music": "ジャズを再生して",
    "rain": "明日は雨が降りますか",
    "alarm": "明日の七時にアラームをかけて",
    "weather": "明日の天気はどうですか",
    "copy": "明日の天気はどうですか",
    "english": "Play some jazz",
}


@pytest.fixture
def project(load):
    return load([utterance(key, text) for key, text in TEXTS.items()], "--split", "train")


def keys(project, **fields):
    return [project.items.get(pk=pk).key for pk in listed(project, ItemFilter(**fields))]


def test_meaning_beats_shared_letters_and_copies_come_last(project):
    found = keys(project, similar="明日の天気")
    assert found[:3] == ["weather", "rain", "alarm"] and found[-1] == "copy" and "english" not in found


@pytest.mark.parametrize(
    ("sentence", "first"), [("ｼﾞｬｽﾞ", "music"), ("あらーむ", "alarm"), ("PLAY", "english")]
)
def test_width_kana_type_and_case_do_not_matter(project, sentence, first):
    assert keys(project, similar=sentence)[0] == first


@pytest.mark.parametrize("sentence", ["鰯", " ", "🙂" * 5000])
def test_a_sentence_like_no_other_finds_nothing(project, sentence):
    assert keys(project, similar=sentence) == []


def test_the_nearest_are_taken_among_those_that_meet_the_other_fields(project, monkeypatch, export):
    monkeypatch.setattr("annotation.quality.similar.MOST_TEXTS", 1)
    assert keys(project, similar="明日の天気", q="アラーム") == ["alarm"]
    assert keys(project, similar="明日の天気", split="test") == []
    assert [record["id"] for record in export("--filter", "similar=明日の天気")] == ["weather", "copy"]


def test_a_context_is_compared_by_its_last_turn(load):
    assert keys(load([context("猫"), context("野球")]), similar="野球の話")[0] == "野球"
