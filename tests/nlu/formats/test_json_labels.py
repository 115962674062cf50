import pytest
from django.core.management import CommandError

from tests.samples import span

TEXT = "札幌の宿"
CITY = {"slots": [span(0, 2)]}


def labels(records):
    return [{name: each[name] for name in each if name not in ("id", "text")} for each in records]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"label": "stay"}, {"intent": "stay"}),
        ({"label": 0}, {"intent": "0"}),
        ({"label": 3, "label_text": "stay"}, {"intent": "stay", "meta": {"label": 3}}),
        ({"cats": {"go": 0.0, "stay": 1.0}}, {"intent": "stay"}),
        ({"intent": {"name": "stay", "confidence": 0.9}, "entities": []}, {"intent": "stay", "slots": []}),
        ({"intent": "go", "entities": [{"start": 0, "end": 2, "entity": "city"}]}, {"intent": "go", **CITY}),
        ({"entities": [{"entity": "city", "value": "札幌"}]}, CITY),
        ({"entities": [{"name": "札幌", "span": [0, 2], "type": "city"}]}, CITY),
        ({"entities": [{"name": "city", "begin": 0, "end": 2}]}, CITY),
        ({"annotations": [{"span": {"start": 0, "end": 2}, "tag": "city"}]}, CITY),
        ({"slots": [{"start": 0, "end": 2, "slot": "city"}]}, CITY),
        ({"ents": [{"start_char": 0, "end_char": 2, "label": "city"}]}, CITY),
        ({"label": [{"start": 0, "end": 2, "text": "札幌", "labels": ["city"]}]}, CITY),
        ({"spans": [[0, 2, "city"]], "label": "go"}, {"intent": "go", **CITY}),
        ({"labels": ["B-city", "I-city", "O", "O"]}, CITY),
        ({"tokens": ["札幌", "の", "宿"], "ner_tags": ["B-city", "O", "O"]}, CITY),
        ({"accept": ["stay"], "options": [{"id": "stay"}], "answer": "accept"}, {"intent": "stay"}),
        # Native records keep what else they have.
        (
            {"intent": "go", "label": "x", "labels": []},
            {"intent": "go", "meta": {"label": "x", "labels": []}},
        ),
        ({"slots": [], "spans": [[0, 2, "x"]]}, {"slots": [], "meta": {"spans": [[0, 2, "x"]]}}),
        ({"answer": "三千円", "tags": ["faq"]}, {"meta": {"answer": "三千円", "tags": ["faq"]}}),
    ],
    ids=range(20),
)
def test_labels_are_found_under_other_names(read, given, expected):
    assert labels(read([{"text": TEXT, **given}], name="a.jsonl")) == [expected]


def test_as_native_records_they_stay_metadata(read):
    assert labels(read([{"text": TEXT, "label": "x"}], "--format", "native")) == [{"meta": {"label": "x"}}]


def test_offsets_count_code_points_unless_the_quoted_words_say_otherwise(read):
    rows = [
        {"id": 1, "text": "🍣札幌駅", "spans": [span(1, 3)]},
        {"id": 2, "text": "🍣札幌駅", "spans": [span(2, 4) | {"text": "札幌"}]},
    ]
    assert [each["slots"] for each in read(rows)] == [[span(1, 3)]] * 2


def test_what_prodigy_rejected_has_no_label(read):
    rows = [
        {"text": f"{TEXT}{answer}", "spans": [span(0, 2)], "label": "stay", "answer": answer}
        for answer in ("accept", "reject", "ignore")
    ]
    assert labels(read(rows)) == [{"intent": "stay", **CITY}, {}, {}]
    assert "without a label: 2." in read.said


def test_prodigys_sessions_on_one_text_are_answers(read):
    rows = [{"text": TEXT, "label": name, "answer": "accept", "_annotator_id": f"x-{name}"} for name in "ab"]
    [record] = read(rows)
    assert record["annotations"] == [{"annotator": f"x-{name}", "intent": name} for name in "ab"]


def test_rasas_json_lists_its_examples_in_one_object(read):
    entity = {"start": 0, "end": 2, "entity": "city", "value": "Sapporo"}
    examples = [{"text": TEXT, "intent": "stay", "entities": [entity]}, {"text": "やあ", "intent": "hi"}]
    records = read([{"rasa_nlu_data": {"common_examples": examples, "regex_features": [{}]}}])
    assert labels(records) == [{"intent": "stay", **CITY}, {"intent": "hi", "slots": []}]
    assert "synonym: 1." in read.said and "lookup tables, which were left out: 1." in read.said


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"entities": [{"type": "city", "at": 0}]}, "entities: A span needs “start” and “end”"),
        ({"entities": [{"name": "那覇", "span": [0, 2], "type": "city"}]}, "entities: .*quotes “那覇”"),
        ({"tokens": ["札幌", "の宿"], "ner_tags": [1, 0]}, "ner_tags: The tags are numbers"),
        ({"tags": ["B-city", "O"]}, "tags: There are 2 tags for 1 words"),
    ],
    ids=range(4),
)
def test_a_fault_is_named_in_the_files_own_words(read, given, cause):
    with pytest.raises(CommandError, match=f"line 1: {cause}"):
        read([{"text": TEXT, **given}])


@pytest.mark.parametrize("options", [[], ["--format", "rasa"]])
def test_rasas_json_edited_by_hand_may_have_a_text_under_two_intents(read, options):
    examples = ",\n".join(f'{{"text": "はい", "intent": "{name}"}}' for name in ("yes", "yes", "hello"))
    records = read(f'{{"rasa_nlu_data": {{"common_examples": [\n{examples}\n]}}}}', *options)
    assert [each["intent"] for each in records] == ["yes", "hello"]
