"""Rows of tokens with a tag for each, as Hugging Face's data sets have them."""

import json

import pytest
from django.core.management import CommandError

from tests.samples import span

TOKENS = ["札幌", "駅", "の", "宿"]
NAMES = ["O", "B-city", "I-city"]
ROW = {"id": "0", "tokens": TOKENS, "ner_tags": [1, 2, 0, 0]}
READ = [{"id": "0", "text": "札幌駅の宿", "slots": [span(0, 3)]}]
FEATURES = {"ner_tags": {"feature": {"names": NAMES}}, "pos_tags": {"feature": {"names": ["N", "P"]}}}
CARD = """---
dataset_info:
  features:
  - name: ner_tags
    sequence:
      class_label:
        names:
          '0': O
          '1': B-city
          '2': I-city
---
# Inns
"""


@pytest.mark.parametrize(
    "beside",
    [
        {"dataset_info.json": json.dumps({"features": FEATURES})},
        {"data/dataset_infos.json": json.dumps({"default": {"features": FEATURES}})},
        {"README.md": CARD},
        {"data/label.json": json.dumps({"I-city": 2, "O": 0, "B-city": 1})},
    ],
)
def test_numbers_are_named_by_what_describes_the_set(read, beside):
    assert read({"data/train.jsonl": [ROW], **beside}) == READ


@pytest.mark.parametrize("field", ["ner_tags", "tags", "labels"])
@pytest.mark.parametrize("typed", ["O,B-city,I-city", str(NAMES), "O, city, city"])
def test_else_by_the_researcher(read, field, typed):
    rows = [{"id": "0", "tokens": TOKENS, field: [1, 2.0, "0", 0]}]
    with pytest.raises(CommandError, match=rf"line 1: {field}: The tags are numbers.* --tag-names\."):
        read(rows)
    assert read(rows, "--tag-names", typed) == READ


def test_too_few_names_are_refused(read):
    with pytest.raises(CommandError, match="The tag 2 has no name"):
        read([ROW], "--tag-names", "O,B-city")


def test_one_token_or_none(read):
    rows = [{"words": ["札幌"], "labels": ["B-city"]}, {"tokens": [], "labels": []}]
    [record] = read(rows)
    assert (record["slots"], record.get("intent")) == ([span(0, 2)], None)
    assert "without any words, which were left out: 1." in read.said


def test_each_split_numbers_its_rows_from_nought(read):
    files = {"test.jsonl": [ROW], "train.jsonl": [ROW | {"tokens": ["那覇", *TOKENS[1:]]}]}
    for _twice in range(2):
        assert [each["text"] for each in read(files, "--tag-names", ",".join(NAMES))] == [
            "札幌駅の宿",
            "那覇駅の宿",
        ]
