import json

import pytest
import torch

from annotation.core.problems import Problem
from annotation.inference.playground import send_to_annotators
from annotation.privacy.choosing import mask
from annotation.projects.models import Item
from nlu.domain.examples import model_input
from nlu.domain.params import AttentionRnnParams
from nlu.ml.attention_rnn import AttentionRnn
from nlu.ml.explaining import explain
from ranking.candidates.shortlist import MOST_SCORED, shortlist
from tests.samples import HOSTILE, context, utterance

PLAYGROUND = "/p/p/playground/"


def test_an_utterance_shows_its_reading_and_a_bad_one_reaches_the_annotators(
    nlu, train, predictor, browser_of, annotator
):
    client = browser_of(nlu)
    assert "No model has been trained yet." in client.get(PLAYGROUND).text
    attentive, fast = train("attention-rnn", "--set", "epochs=8"), train("fast", "--set", "epochs=1")

    page = client.post(f"{PLAYGROUND}?run={attentive.pk}", {"text": "明日、札幌の天気は"})
    assert page.context["prediction"]["intent"] == "Weather"
    assert page.context["shown"]["slots"] == [("date", "明日", None), ("city", "札幌", None)]
    assert [word for word, _ in page.context["shown"]["attention"]] == [
        "明日",
        "、",
        "札幌",
        "の",
        "天気",
        "は",
    ]
    assert "too many words" in client.post(f"{PLAYGROUND}?run={attentive.pk}", {"text": "札幌、" * 40}).text
    assert "NUL" in client.post(PLAYGROUND, {"text": "東京\0大阪"}).text

    for said in ("Sent to the annotators", "a training item already"):
        page = client.post(PLAYGROUND, {"text": HOSTILE, "send": ""})
        assert said in page.text and HOSTILE not in page.text
    assert page.context["run"] == fast and "fast has no attention" in page.text
    work = annotator(nlu, "aoi").work()
    assert (work["item"]["text"], nlu.items.get(key=work["item"]["id"]).split) == (HOSTILE, "train")


def test_a_chat_draws_on_train_alone_and_its_bad_case_holds_the_reply(
    ranking, load, train, predictor, browser_of
):
    load([context("held", [{"text": "秘密の返事"}], split="dev")])
    train("random")
    client = browser_of(ranking)
    turns = client.post(PLAYGROUND, {"text": "やあ"}).context["shown"]["turns"]
    page = client.post(PLAYGROUND, {"earlier": json.dumps(turns), "text": "猫を飼った", "send": ""})
    pool = {each["text"] for each in page.context["content"]["candidates"]}
    assert len(pool) == 9 and not pool & {"秘密の返事", turns[1]}

    sent = ranking.items.latest("pk")
    said = [(turn["speaker"], turn["text"]) for turn in sent.content["context"]]
    assert (sent.split, said) == ("train", [("user", "やあ"), ("system", turns[1]), ("user", "猫を飼った")])
    used = [each["text"] for each in sent.content["candidates"] if each.get("used")]
    assert used == page.context["shown"]["turns"][-1:]


@pytest.mark.parametrize("split", ["dev", "test"])
def test_a_held_out_text_never_reaches_train(load, split):
    nlu = load([utterance(text="ＪＲ 札幌駅", group="d1", split=split)])
    ranking = load([context("c1", split=split)], slug="r")
    Item.objects.filter(project=ranking).update(withdrawn=True)
    turn = context("c1")["context"][0]
    longer = [{"speaker": "user", "text": "やあ"}, {"speaker": "system", "text": "どうも"}, turn]
    for project, record in [
        (nlu, {"text": " jr　札幌駅"}),
        (ranking, context("c1", [{"text": "別の返事"}])),
        (ranking, context("c1", context=longer)),
    ]:
        with pytest.raises(Problem, match=f"already in the {split} item"):
            send_to_annotators(project, record)
    item, is_new = send_to_annotators(nlu, utterance(text="ＪＲ", intent="Leaked", split=split))
    assert (is_new, item.split, item.needs_answers, Item.objects.count()) == (True, "train", True, 3)


def test_a_masked_item_is_still_known_by_its_original(load):
    held, learnt = "taro@example.com に送って", "hana@example.com に送信"
    project = load([{"text": held, "split": "test"}, {"text": learnt, "split": "train"}])
    mask(project, project.items.all())
    with pytest.raises(Problem, match="already in the test item"):
        send_to_annotators(project, {"text": held})
    assert send_to_annotators(project, {"text": learnt}) == (project.items.get(split="train"), False)


@pytest.mark.parametrize("span", [4, 64])
def test_the_attention_shown_is_the_one_that_the_model_used(span):
    row = model_input({"text": "明日、札幌の天気は"})
    config = {"intents": [], "slots": {}, "words": row["words"], "unseen_words": [], "vector_size": 8}
    torch.manual_seed(0)
    model = AttentionRnn(AttentionRnnParams(), config).eval()
    model.attention.span, seen = span, []
    model.attention.register_forward_hook(lambda _, inputs, contexts: seen.extend([inputs[0], contexts]))
    weights = torch.tensor(explain(model, row)["attention"])
    states, contexts = seen
    torch.testing.assert_close(weights @ states[0], contexts[0])


def test_a_large_pool_is_cut_to_the_replies_that_fit():
    contents = [context(f"c{number}", [{"text": f"返事{number}"}]) for number in range(2 * MOST_SCORED)]
    contents += [context("温泉", [{"text": "いいなあ"}]), context("x", [{"text": "草津の湯はどう？"}])]
    replies = shortlist(["草津温泉"], contents)
    assert (len(replies), set(replies[:2])) == (MOST_SCORED, {"いいなあ", "草津の湯はどう？"})
