"""Dictionaries, `unsure` and pinned cases, in every path of a prediction."""

import json

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError

from annotation.evaluation import pins, thresholds
from annotation.inference import client, pinning
from annotation.inference.promoting import live_run
from nlu import bundle as nlu_bundle
from nlu import relabelling
from ranking import bundle as ranking_bundle
from tests.samples import context, labelled_utterances, span, utterance, with_splits, write
from tests.stored_runs import right, stored_run
from tests.tiny_encoder import tiny_encoder

NAMES = """slot,phrase,value
city,ヒタチノウシク,HU
city,京都,
city,新函館北斗,
city,ゆめが丘,
train,のぞみ,N
"""
NONSENSE = "ぬぽぺぎゅるる"


def found(text, prediction):
    return [
        (text[each["start"] : each["end"]], each["label"], each.get("value")) for each in prediction["slots"]
    ]


def test_a_model_finds_listed_names_and_doubts_nonsense_in_every_path(
    nlu, train, predictor, command, tmp_path
):
    (tmp_path / "names.csv").write_text(NAMES)
    command("dictionary", "p", tmp_path / "names.csv")
    run = train("fast", "--set", "epochs=3")
    relabelling.update(nlu.slots.get(name="train"), "列車")
    command("dictionary", "p", "--delete", nlu.dictionaries.get().pk)
    texts = [
        "明日、ひたちのうしくまで行きたい",
        "ﾋﾀﾁﾉｳｼｸの天気は",
        "明日、東京都の天気は",
        "今日、札幌まで行きたい、のぞみ",
        NONSENSE,
    ]
    records = [utterance(str(at), text) for at, text in enumerate(texts)]

    def in_every_path():
        command("bundle", "p", "--output", tmp_path / "model.zip")
        printed = command("predict", "p", write(tmp_path / "in.jsonl", records)).splitlines()
        paths = [
            list(map(json.loads, printed)),
            [client.predict(run, each) for each in records],
            nlu_bundle.load(tmp_path / "model.zip").predict_many(records),
        ]
        said = [[(each["intent"], each["unsure"], each["slots"]) for each in path] for path in paths]
        assert said[0] == said[1] == said[2]
        return paths[0]

    predictions = in_every_path()
    assert ("ひたちのうしく", "city", "HU") in found(texts[0], predictions[0])
    assert found(texts[1], predictions[1]) == [("ﾋﾀﾁﾉｳｼｸ", "city", "HU")]
    assert not any(value for *_, value in found(texts[2], predictions[2]))
    assert ("のぞみ", "列車", "N") in found(texts[3], predictions[3])
    assert [each["unsure"] for each in predictions] == [False] * 4 + [True]
    assert predictions[-1]["intent"]
    screen = nlu.kind.present(nlu, records[1], {})
    assert nlu.kind.suggestions.suggest(predictions[1], screen)["slots"] == [span(0, 7)]
    command("threshold", "p", 1)
    assert all(each["unsure"] for each in in_every_path())


@pytest.mark.parametrize(("model", "lacking"), [("accurate", "intent"), ("fast", "slots")])
def test_a_project_with_one_part_has_dictionaries_and_pins(
    model, lacking, load, train, predictor, command, browser_of, tmp_path, settings
):
    records = [{name: each[name] for name in each if name != lacking} for each in labelled_utterances(60)]
    project, options = load(with_splits(records)), ["--set", "epochs=3"]
    if model == "accurate":
        encoder = tiny_encoder(tmp_path / "encoder", sorted(set("".join(each["text"] for each in records))))
        settings.ENCODERS = [encoder]
        options += ["--set", f"encoder={encoder}", "--set", "fast_epochs=1"]
    (tmp_path / "names.csv").write_text(NAMES)
    command("dictionary", "p", tmp_path / "names.csv")
    text, page = "明日、ひたちのうしくまで行きたい", browser_of(project)
    prediction = client.predict(train(model, *options), {"text": text})
    assert ("ひたちのうしく", "city", "HU") in found(text, prediction)
    assert ("unsure" in prediction) == (lacking != "intent")
    page.post("/p/p/playground/", {"text": text, "pin": "answer"})
    assert "breaks 0 and keeps 1" in page.get("/p/p/pins/").text
    assert page.get(f"/p/p/runs/{project.runs.get().pk}/threshold/").status_code == 200


def test_a_model_stored_without_a_threshold_predicts_as_before(nlu, train, predictor, tmp_path):
    run = train("attention-rnn", "--set", "epochs=1")
    name = f"{run.folder}/model/model.json"
    with default_storage.open(name) as file:
        stored = json.load(file)
    for part in ("unsure_below", "familiar", "strange_up_to", "untrained_slots"):
        del stored["config"][part]
    with default_storage.open(name, "w") as file:
        json.dump(stored, file)
    assert "unsure" not in client.predict(run, utterance(text=NONSENSE))


def test_the_chart_has_coverage_and_accuracy_on_dev(load, browser_of):
    dev = [utterance(f"d{n}", f"文{n}", intent="A", split="dev") for n in range(10)]
    project = load([*dev, *(utterance(f"t{n}", f"例{n}", intent="A", split="train") for n in range(20))])

    def predict(row):
        number = int(row["id"][1:])
        chances = [number / 10 + 0.01, 0]
        return (
            right(row)
            | {"intent_chances": chances, "unsure": number < 5}
            | {"intent": "AB"[number in (1, 2, 6)]}
        )

    run = stored_run(project, predict)
    points = {each["threshold"]: each for each in thresholds.tradeoff(run)["points"]}
    assert [(points[at]["coverage"], points[at]["accuracy"]["value"]) for at in (0, 0.5, 0.7, 0.95)] == [
        (1, 0.7),
        (0.5, 0.8),
        (0.3, 1),
        (0, None),
    ]
    page, address = browser_of(project), f"/p/p/runs/{run.pk}/threshold/"
    assert page.get(address).context["now"]["coverage"] == 0.5
    for bad in ("nan", "50", "-1", ""):
        assert page.post(address, {"threshold": bad}).context["form"].errors
    assert page.post(address, {"threshold": 0.72}, follow=True).context["now"]["coverage"] == 0.2


def test_promotion_shows_the_pins_that_break_and_asks(nlu, train, predictor, command, browser_of, settings):
    learnt, unseen = (nlu.items.get(key=key) for key in ("u20", "u0"))
    page = browser_of(nlu)
    for item in (learnt, unseen, unseen):
        page.post(f"/p/p/items/{item.pk}/pin/")
    wrong = pins.pin_record(nlu, {"text": "明日、札幌の天気は？", "intent": "Route"})
    run = train("attention-rnn", "--set", "epochs=8")

    def states():
        outcomes = pins.outcomes(run, pins.cases(nlu))  # which predicts nothing
        return {each.case.pin.item_id: (each.state, each.was_trained_on) for each in outcomes}

    assert states() == {None: ("broken", False), learnt.pk: ("holds", True), unseen.pk: ("holds", False)}
    with pytest.raises(CommandError, match=r"breaks.*: 1\..*--force"):
        command("promote", "p", run.pk)
    address = f"/p/p/runs/{run.pk}/promote/"
    assert "breaks 1 and keeps 2. It was trained on 1" in page.get(address).text

    page.post("/p/p/playground/", {"text": "週末、奈良の天気は", "pin": "unsure"})  # in another tab
    page.post(address, {"despite": wrong.pk})
    assert live_run(nlu) is None
    page.post("/p/p/playground/", {"text": "週末、奈良の天気は", "pin": "answer"})
    relabelling.update(nlu.intents.get(name="Weather"), "天気")
    page.post(address, {"despite": wrong.pk})
    assert live_run(nlu) == run

    thresholds.choose(run, 1, None)
    assert {state for state, _ in states().values()} == {"broken"}
    nlu.items.filter(pk=learnt.pk).update(withdrawn=True)
    assert learnt.pk not in states()
    settings.PREDICTOR_URL = ""
    nlu.items.filter(pk=unseen.pk).update(content={"text": "今日、札幌の天気は。"})
    outcomes, problem = pinning.check(run)
    assert "No predictor" in str(problem) and outcomes[-1].state == "untried"


def test_a_ranker_has_pins_and_a_threshold_too(ranking, train, predictor, command, browser_of, tmp_path):
    first, page = train("random", "--seed", 1), browser_of(ranking)
    assert "unsure" not in client.predict(first, context())
    page.post("/p/p/playground/", {"text": "猫が好き", "pin": "answer"})
    assert "breaks 0 and keeps 1" in page.get("/p/p/pins/").text
    command("threshold", "p", 1)
    second = train("random", "--seed", 1)
    command("bundle", "p", "--output", tmp_path / "model.zip")
    assert ranking_bundle.load(tmp_path / "model.zip").predict(context())["unsure"]
    with pytest.raises(CommandError, match="--force"):
        command("promote", "p", second.pk)
    command("promote", "p", second.pk, "--force")
    assert live_run(ranking) == second
    page.post("/p/p/pins/", {"unpin": ranking.pins.get().pk})
    assert not ranking.pins.exists()
