import pytest
from django.core.management import CommandError
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.datasets.importing import add_records
from annotation.datasets.splitting import deal_again
from tests.samples import context, labelled_contexts, span, utterance, votes


def annotation(name, intent="A", slots=()):
    return {"annotator": name, "intent": intent, "slots": list(slots)}


def test_case_12_the_same_file_twice_adds_nothing(load, export):
    records = list(labelled_contexts(5))
    load(records)
    before = export()
    report = load(records).report
    assert {name: count for name, count in report.items() if count} == {"already_there": 5}
    assert export() == before


def test_identity_is_the_id_or_else_the_text(load):
    report = load([{"text": "同じ"}, {"text": "同じ"}, utterance("a", "同じ"), utterance("b", "同じ")]).report
    assert (report["added"], report["already_there"]) == (3, 1)


def test_importing_again_adds_new_annotators_and_keeps_the_old_answers(load, export):
    load([utterance(annotations=[annotation("a")])])
    project = load([utterance(annotations=[annotation("a", "B"), annotation("b"), annotation("c")])])
    assert (project.report["answers"], project.report["kept_answers"]) == (2, 1)
    assert export()[0]["annotations"] == [annotation(name) for name in "abc"]
    assert (project.items.get().score.status, project.assignments.filter(state="open").count()) == (
        "labelled",
        0,
    )


def test_a_final_label_fills_a_gap_but_never_replaces_one(load, export):
    load([utterance()])
    assert not load([utterance(intent="A")]).assignments.exists()
    load([utterance(slots=[])])
    with pytest.raises(CommandError, match=r"line 1: id “u1”\.intent: It already has another final label"):
        load([utterance(intent="B")])
    assert (export()[0]["intent"], export()[0]["slots"]) == ("A", [])


def test_case_14_metadata_survives_and_untouched_is_not_all_outside(load, export):
    records = [utterance("tagged", slots=[span(0, 2)]), utterance("none", slots=[]), utterance("untouched")]
    records = [record | {"split": "train", "meta": {"from": [record["id"], 1.5, None]}} for record in records]
    project = load(records)
    assert export() == records
    assert [item.score.status for item in project.items.order_by("pk")] == ["labelled", "labelled", "waiting"]


def test_case_15_three_annotators_make_one_record(load, annotator, export):
    project = load([utterance("seed", intent="A"), utterance()])
    for name in "abc":
        person = annotator(project, name)
        person.answer(person.work(), {"intent": "A", "slots": []})
    [_, record] = export()
    assert (record["annotations"], record["intent"]) == ([annotation(name) for name in "abc"], "A")


def test_an_imported_name_is_never_an_account(load, annotator, export):
    project = load([context(candidates=[{"votes": votes("X")}])])
    a = annotator(project, "a")
    a.grade(a.work(), "O")
    assert export()[0]["candidates"][0]["votes"] == votes("OX", names=["a", "a (imported)"])


def test_an_imported_namesake_who_agrees_still_counts(load, annotator, export):
    a = annotator(load([context(candidates=1)]), "a")
    a.grade(a.work(), "O")
    load([context(candidates=[{"votes": votes("O")}])])
    assert len(export()[0]["candidates"][0]["votes"]) == 2


def test_an_items_own_overlap_travels_with_it(load, export):
    load([utterance("usual")])
    load([utterance(annotations=[annotation("a")])], "--overlap", 1)
    load(export(), slug="copy")
    assert export(slug="copy") == export()
    assert export()[1]["intent"] == "A"


def test_a_projects_own_export_does_not_double_its_votes(load, annotator, export):
    project = load([context(candidates=[{"votes": votes("X")}])])
    a = annotator(project, "a")
    a.grade(a.work(), "O")
    before = export()
    assert load(before).report["own_answers"] == 1
    assert export() == before


class TestSplits:
    def test_the_option_beats_the_record_which_beats_the_group(self, load, export):
        load([utterance("a", group="g", split="dev"), utterance("b", group="g", split="train")])
        load([utterance("c", group="g", split="dev")], "--split", "test")
        assert [record["split"] for record in export()] == ["dev", "train", "test"]
        assert [record["id"] for record in export("--split", "test")] == ["c"]

    def test_the_same_words_in_another_width_stay_together(self, load, export):
        load([utterance(f"{n}{text}", f"{text} {n}") for n in range(40) for text in ("abc", "ＡＢＣ")])
        splits = [record["split"] for record in export()]
        assert splits[::2] == splits[1::2]
        assert set(splits) == {"train", "dev", "test"}

    def test_a_group_keeps_its_split_when_the_shares_change(self, load, export, command):
        load([utterance(f"a{n}", group=f"g{n}") for n in range(20)])
        command("project", "p", "--set", "dev_share=0", "--set", "test_share=100")
        load([*(utterance(f"b{n}", group=f"g{n}") for n in range(20)), utterance("new", group="other")])
        splits = [record["split"] for record in export()]
        assert (splits[:20], splits[-1]) == (splits[20:40], "test")
        assert "train" in splits

    def test_dealing_again_moves_only_what_was_hashed(self, load, export):
        project = load(
            [utterance("named", group="g", split="dev"), utterance("same", group="g"), utterance("free")]
        )
        project.dev_share, project.test_share = 0, 100
        project.save(update_fields=["dev_share", "test_share"])
        deal_again(project)
        assert [record["split"] for record in export()] == ["dev", "dev", "test"]


TEXT = st.text('あ🍣 \r\n\u2028"\\<=', max_size=6).map("東京".__add__)
NAMES = st.lists(st.sampled_from(["b", "a", "=1+1", "名"]), unique=True)
SLOTS = st.sampled_from([[], [span(0, 1)], [span(0, 2)], [span(0, 1), span(1, 2, "=x")]])
LABEL = {"intent": st.sampled_from("AB"), "slots": SLOTS}
ENVELOPE = {
    "group": st.sampled_from("gh"),
    "meta": st.dictionaries(TEXT, TEXT, max_size=1),
    "final": st.booleans(),
}
UTTERANCE = st.fixed_dictionaries(
    {"text": TEXT},
    optional=ENVELOPE
    | LABEL
    | {
        "annotations": NAMES.flatmap(
            lambda names: st.tuples(
                *(st.fixed_dictionaries({"annotator": st.just(name)} | LABEL) for name in names)
            )
        )
    },
)
CANDIDATE = st.fixed_dictionaries(
    {"text": TEXT},
    optional={
        "used": st.booleans(),
        "correct": st.booleans(),
        "votes": st.builds(votes, st.text("OTX"), NAMES),
    },
)
CONTEXT = st.fixed_dictionaries(
    {
        "context": TEXT.map(lambda text: [{"speaker": "user", "text": text}]),
        "candidates": st.lists(CANDIDATE, min_size=1, max_size=3),
    },
    optional=ENVELOPE,
)


@pytest.mark.parametrize("record", [UTTERANCE, CONTEXT], ids=["nlu", "ranking"])
@settings(max_examples=20)
@given(data=st.data())
def test_an_export_imported_and_exported_again_is_the_same(load, export, record, data):
    records = data.draw(st.lists(record, min_size=1, max_size=4))
    with transaction.atomic():
        load([each | {"id": str(number)} for number, each in enumerate(records)])
        first = export()
        load(first, slug="copy")
        assert export(slug="copy") == first
        transaction.set_rollback(True)


def test_records_can_be_added_without_a_file(load, export):
    project = load([utterance("first")])
    assert add_records(project, [utterance("first"), utterance("second")], "train").added == 1
    assert export()[1] == utterance("second", split="train")
