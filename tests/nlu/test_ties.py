"""An even split over a slot is disputed, however answers are merged."""

import pytest

from annotation.quality.reviewing import waiting_for_review
from tests.samples import span, utterance

CITY, DATE = span(0, 2), span(3, 5, "date")


def tagged(*taggings):
    answers = [{"annotator": f"p{at}", "intent": "A", "slots": slots} for at, slots in enumerate(taggings)]
    return utterance(annotations=answers, split="train")


@pytest.mark.parametrize("method", ["plain", "reliability"])
@pytest.mark.parametrize(
    "taggings",
    [
        [[CITY], []],
        [[CITY, DATE], [CITY]],
        [[CITY], [span(0, 3)]],
        [[CITY], [span(0, 2, "date")]],
        [[CITY], [DATE]],
        [[CITY], [CITY], [], []],
        [[CITY], [span(0, 3)], [], []],
    ],
)
def test_a_tie_is_disputed(load, export, taggings, method):
    project = load([tagged(*taggings)], "--overlap", len(taggings))
    [record] = export("--merge", method)
    assert (record.get("disputed"), "slots" in record) == (True, False)
    assert waiting_for_review(project).count() == 1


def test_reliability_breaks_a_tie_of_four_once_it_knows_them_but_never_one_of_two(load, export):
    history = [tagged([CITY], [CITY], [CITY], []) | {"id": f"h{number}"} for number in range(20)]
    load([*history, tagged([CITY], [CITY], [], []) | {"id": "four"}, tagged([CITY], [])], "--overlap", 2)
    four, two = export("--merge", "reliability")[-2:]
    assert (four["slots"], two["disputed"], export()[-2]["disputed"]) == ([CITY], True, True)


def test_a_minority_of_one_in_four_is_no_tie(load, export):
    load([tagged([CITY, DATE], [CITY], [CITY], [CITY])], "--overlap", 4)
    assert export()[0]["slots"] == [CITY]


def test_adaptive_overlap_asks_a_third_person(load, command, export):
    project = load([tagged([CITY], [])])
    command("project", "p", "--set=adaptive=true")
    assert "intent" not in export()[0]
    assert project.assignments.filter(state="open").count() == 1
