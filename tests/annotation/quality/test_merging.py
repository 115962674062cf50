"""Merging by reliability."""

import io
import json
import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.jobs.attempts import Progress
from annotation.stats import reliability
from annotation.training.snapshots import _tokenised_rows
from nlu.domain.span_reliability import SpanModel
from nlu.domain.spans import Span
from tests.samples import context, span, utterance, votes

WEIGHED = ("--merge", "reliability")


def annotated(key, answers, **more):
    annotations = [{"annotator": name, **answer} for name, answer in answers.items()]
    return utterance(key, "札幌から仙台まで", annotations=annotations, **more)


def contexts_with_two_yes_sayers():
    """a, b and c judge; x and y say ○ to everything, and outvote a on the last context."""
    ballots = [votes(grade * 3 + "OO", "abcxy") for grade in "OXX" * 40]
    return [
        context("history", [{"votes": each} for each in ballots], split="train"),
        *(context(split, [{"votes": votes("XOO", "axy")}], split=split) for split in ("train", "test")),
    ]


def test_one_careful_judge_outweighs_two_who_always_say_yes(load, export):
    load(contexts_with_two_yes_sayers())
    plain, weighed = (export(*options)[-1]["candidates"][0] for options in ((), WEIGHED))
    assert (plain["correct"], weighed["correct"]) == (True, False)
    assert weighed["score"] < -5
    assert export(*WEIGHED, "--split", "test") == export(*WEIGHED)[-1:]


def test_answers_given_with_a_suggestion_prove_no_ones_reliability(load, export):
    project = load(contexts_with_two_yes_sayers())
    project.assignments.filter(item__key="history").update(saw_suggestion=True)
    assert export(*WEIGHED)[-1]["candidates"][0]["correct"]


def test_a_project_may_train_on_it_while_its_test_labels_stay_plain(load, command):
    project = load(contexts_with_two_yes_sayers())

    def verdicts():
        project.refresh_from_db()
        rows = _tokenised_rows(project, Progress(), spool := io.BytesIO())
        lines = [spool.getvalue()[rows[split][-1]["offset"] :].splitlines()[0] for split in ("train", "test")]
        return [json.loads(line)["candidates"][0]["correct"] for line in lines]

    assert verdicts() == [True, True]
    command("project", "p", "--set=train_by_reliability=true")
    assert verdicts() == [False, True]


def test_it_settles_an_intent_and_a_span_that_the_majority_leaves_disputed(load, export):
    draw, records = random.Random(0), []
    for number in range(60):
        careful = {"intent": draw.choice("ABCD"), "slots": [span(1, 5)]}
        careless = {
            name: {"intent": draw.choice("ABCD"), "slots": [span(draw.randrange(3), draw.randrange(3, 8))]}
            for name in "xy"
        }
        records.append(annotated(f"u{number}", dict.fromkeys("abc", careful) | careless))
    answers = {
        name: {"intent": intent, "slots": [span(4, end)]}
        for name, intent, end in zip("xay", "ABC", (5, 6, 8), strict=True)
    }
    load(
        [*records, annotated("open", answers), annotated("final", answers, intent="D", slots=[], final=True)]
    )
    assert export()[-2]["disputed"]
    settled, final = export(*WEIGHED)[-2:]
    assert (settled["intent"], settled["slots"], "disputed" in settled) == ("B", [span(4, 6)], False)
    assert (final["intent"], final["slots"]) == ("D", [])


def test_case_30_equally_reliable_people_leave_an_intent_disputed_but_no_span(load, export):
    agreed = [annotated(f"u{n}", {name: {"intent": "A", "slots": []} for name in "abc"}) for n in range(20)]
    answers = {name: {"intent": name.upper(), "slots": [span(0, end)]} for end, name in enumerate("abc", 1)}
    load([*agreed, annotated("tie", answers)])
    tie = export(*WEIGHED)[-1]
    assert (tie["disputed"], "intent" in tie, len(tie["slots"])) == (True, False, 1)


@pytest.mark.parametrize(
    "records",
    [
        [context(candidates=[{"votes": votes(grade)} for grade in "OXXXT"])],
        [context(candidates=[{"votes": votes("XXX")}] * 2)],
        [context(candidates=[{}, {"correct": True, "votes": votes("XX"), "final": True}])],
        [annotated(f"u{n}", {"a": {"intent": name, "slots": [span(0, 2)]}}) for n, name in enumerate("AAB")],
        [annotated(f"u{n}", {f"{name}{n}": {"intent": "A"} for name in "abc"}) for n in range(3)],
        [annotated("u", {name: {"slots": [span(0, 2)]} for name in "ab"}), utterance("untouched")],
    ],
    ids=["one judge", "one grade", "final", "one tagger", "one intent, all strangers", "only slots"],
)
def test_with_nothing_to_weigh_it_is_the_plain_merge(load, export, command, records):
    if load(records, "--overlap", 1).kind.scale:
        command("project", "p", "--set=min_votes=1")
    assert export(*WEIGHED) == export()


def test_a_large_project_in_parts_gives_the_same_verdicts(monkeypatch):
    units = [dict(zip("abcx", label * 3 + "A", strict=True)) for label in "ABAB" * 15 + "CD" * 15]
    whole = reliability.Skills(units).beliefs({"a": "B", "x": "A"})
    monkeypatch.setattr(reliability, "MOST_CELLS", 4 * 125)
    in_parts = reliability.Skills(units).beliefs({"a": "B", "x": "A"})
    assert whole["B"] > 0.9
    assert in_parts == pytest.approx(whole, abs=0.01)


@st.composite
def tagging(draw):
    edges = sorted(draw(st.sets(st.integers(0, 8), max_size=6)))
    return [Span(*pair, draw(st.sampled_from("AB"))) for pair in zip(edges[::2], edges[1::2], strict=False)]


@given(st.lists(st.dictionaries(st.sampled_from("abcd"), tagging(), min_size=1), min_size=1, max_size=5))
def test_merged_spans_were_proposed_never_overlap_and_hold_what_everyone_tagged(utterances):
    model = SpanModel(("あ" * 8, taggings) for taggings in utterances[1:])
    for taggings in utterances:
        merged, given_by = model.spans(taggings), list(map(set, taggings.values()))
        assert set.intersection(*given_by) <= set(merged) <= set.union(*given_by)
        assert all(one.end <= other.start for one, other in pairwise(merged))


def test_a_lone_span_stands_or_falls_by_who_tagged_it_and_who_did_not():
    city = [Span(0, 2, "city")]
    by_y = [city, [], [], [Span(6, 8, "city")]] * 20
    history = [{"a": city, "b": city, "c": city, "x": [], "y": spans} for spans in by_y]
    model = SpanModel(("札幌から仙台まで", taggings) for taggings in history)
    assert model.spans({"a": city, "x": [], "y": []}) == city
    assert model.spans({"a": [], "b": [], "y": city}) == []
