"""Parquet out and in, and the folder for a hub."""

import datetime
import io
import json
import zipfile

import pandas
import pyarrow
import pytest
from pyarrow import parquet

from annotation.core.problems import Problem
from annotation.datasets.formats import plan_reading
from annotation.files import sources
from annotation.projects.models import Project
from annotation.quality.models import Decision
from tests.samples import HOSTILE, context, span, utterance, votes

PEOPLE = ["yamada", "佐藤", "kim@example.org"]


def said(*intents):
    return [
        {"annotator": name, "intent": intent, "slots": [span(0, 2)]}
        for name, intent in zip(PEOPLE, intents, strict=False)
    ]


UTTERANCES = [
    utterance("u1", intent="Weather", slots=[], split="train", meta={"a": None, "b": [1, {"meta": "{}"}]}),
    utterance("u2", "那覇の天気", annotations=said("Weather", "Weather", "Route"), split="train", overlap=3),
    utterance("007", "=1+1", split="dev", group="g"),
    utterance("u4", "仙台まで", annotations=said("Route", "Route", "Route"), split="test"),
    utterance("u5", "どうも", intent=f"a|b {HOSTILE}", split="train"),
]
CONTEXTS = [
    context("c1", [{"votes": votes("OOT", PEOPLE), "system": "a", "meta": {"t": 0.7}}, {}], split="train"),
    context("c2", [{"score": 2.5, "correct": True, "used": False, "system_score": 0.1}], split="test"),
    context("c3", [{"votes": [{"annotator": "yamada", "label": "X", "reason": "rude"}]}], split="train"),
]


@pytest.fixture
def datasets(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets

    return datasets


@pytest.fixture
def read(command, export, tmp_path):
    def run(rows, *options, name="a.parquet"):
        if rows is not None:
            parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / name)
        command("import", "p", tmp_path / name, *options)
        return export()

    return run


@pytest.mark.parametrize("records", [UTTERANCES, CONTEXTS], ids=["nlu", "ranking"])
def test_it_comes_in_again_whole_even_through_pandas(load, command, export, tmp_path, records):
    load(records)
    command("export", "p", "--output", tmp_path / "a.parquet")
    frame = pandas.read_parquet(tmp_path / "a.parquet")
    assert list(frame["id"]) == [record["id"] for record in records]
    frame.to_parquet(tmp_path / "b.parquet")
    for slug in "ab":
        command("import", slug, tmp_path / f"{slug}.parquet", "--format", "parquet")
        assert export(slug=slug) == export()


def test_the_page_gives_the_file_and_previews_it(load, browser_of):
    browser = browser_of(load(UTTERANCES))
    reply = browser.get("/p/p/data/download/?format=parquet")
    file = io.BytesIO(b"".join(reply.streaming_content))
    assert "p.parquet" in reply["Content-Disposition"]
    assert parquet.read_table(file).num_rows == len(UTTERANCES)
    file.name = "p.parquet"
    file.seek(0)
    page = browser.post("/p/p/data/", {"uploads": file, "preview": ""}, follow=True).content.decode()
    assert "Parquet" in page
    assert "仙台" in page


def test_flat_columns_are_read_as_a_table(read):
    rows = [{"発話": "札幌の天気", "意図": "Weather", "日付": datetime.date(2026, 4, 1), "n": float("nan")}]
    [record] = read(rows)
    assert (record["text"], record["intent"]) == ("札幌の天気", "Weather")
    assert record["meta"] == {"日付": "2026-04-01"}


def test_columns_can_be_named(read):
    rows = [{"text": "札幌の天気", "label": "x", "topic": "Weather", "tags": [1]}]
    [record] = read(rows, "--column", "topic=intent", "--column", "label=ignore", "--column", "tags=extra")
    assert (record["intent"], record["meta"]) == ("Weather", {"tags": "[1]"})


def test_a_row_for_each_vote_makes_one_context(read):
    [record] = read(
        [{"context": "雨だ", "reply": "傘は？", "annotator": name, "grade": "○"} for name in "ab"]
    )
    assert record["candidates"][0]["votes"] == votes("OO")


def test_a_hubs_numbered_labels_get_their_names_and_its_files_their_split(datasets, read, tmp_path):
    features = {
        "tokens": datasets.List(datasets.Value("string")),
        "ner_tags": datasets.List(datasets.ClassLabel(names=["O", "B-city"])),
        "label": datasets.ClassLabel(names=["Route", "Weather"]),
    }
    columns = {
        "tokens": [["札幌", "の", "天気"], ["やあ", "君"]],
        "ner_tags": [[1, 0, 0], [0, 0]],
        "label": [1, -1],
    }
    name = "validation-00000-of-00001.parquet"
    datasets.Dataset.from_dict(columns, datasets.Features(features)).to_parquet(tmp_path / name)
    first, second = read(None, name=name)
    assert (first["intent"], first["slots"], first["split"]) == ("Weather", [span(0, 2)], "dev")
    assert "intent" not in second


@pytest.mark.parametrize("data", [b"PAR1\x15\x04 cut short", b"version https://git-lfs.github.com/spec/v1\n"])
def test_a_damaged_file_is_named(tmp_path, data):
    (tmp_path / "a.parquet").write_bytes(data)
    with pytest.raises(Problem, match=r"a\.parquet: The Parquet file is damaged"):
        plan_reading([sources.Source.at(tmp_path / "a.parquet")])


def test_a_small_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_MEGABYTES", 1)
    parquet.write_table(pyarrow.table({"text": ["あ" * 1000] * 1000}), tmp_path / "a.parquet")
    with pytest.raises(Problem, match="more than 1 MB"):
        list(sources.Source.at(tmp_path / "a.parquet").records())


def test_a_data_set_opens_with_its_splits_and_names_no_one(datasets, load, command, export, tmp_path):
    project, folder = load(UTTERANCES), tmp_path / "bot-v1.0"
    Project.objects.update(name="yamada's bot", guideline="Ask yamada.")
    Decision.objects.filter(item__key="u5").update(source="model", source_name="#1")
    command("export", "p", "--format", "dataset", "--output", folder)

    data = datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))
    assert {name: list(part["id"]) for name, part in data.items()} == {
        "train": ["u1", "u2", "u5"],
        "validation": ["007"],
        "test": ["u4"],
    }
    assert list(data["train"]["label_source"]) == ["imported", "votes", "model"]
    assert data["test"][0]["slots"] == [span(0, 2)]
    card = (folder / "README.md").read_text()
    everything = card + json.dumps([part.to_list() for part in data.values()], ensure_ascii=False)
    assert not any(name in everything for name in PEOPLE)
    alpha = json.loads(command("stats", project.slug, "--json"))["agreement"]["alpha_nominal"]
    for line in (
        "| All items | 3 | 1 | 1 | 5 |",
        "| Weather | 2 | 0 | 0 | 2 |",
        f"| Krippendorff's α, nominal | {alpha:.3f} |",
        "Annotators: 3. Answers: 6, on 2 items.",
        "whose `label_source` is `model`: 1.",
    ):
        assert line in card
    assert HOSTILE not in card

    command("import", "q", folder)
    labels = [
        {each["id"]: (each["split"], each.get("intent")) for each in export(slug=slug)} for slug in "pq"
    ]
    assert labels[0] == labels[1]


def test_a_card_is_of_the_exported_part_alone(load, command, tmp_path):
    load(CONTEXTS)
    command("export", "p", "--format", "dataset", "--split", "train", "--output", tmp_path / "a.zip")
    archive = zipfile.ZipFile(tmp_path / "a.zip")
    assert archive.namelist() == ["README.md", "data/train-00000-of-00001.parquet"]
    assert "| ○ | 2 | 2 |" in archive.read("README.md").decode()
    rows = parquet.read_table(io.BytesIO(archive.read(archive.namelist()[1]))).to_pylist()
    names = {vote["annotator"] for row in rows for vote in row["candidates"][0]["votes"]}
    assert names == {"annotator-1", "annotator-2", "annotator-3"}
    with pytest.raises(Exception, match="no items"):
        command("export", "p", "--format", "dataset", "--split", "dev", "--output", tmp_path / "none")
    assert not (tmp_path / "none").exists()
