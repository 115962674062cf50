"""A candidate that is found under “show more”."""

import pytest

from annotation.work.rejecting import set_rejected
from tests.samples import context, votes


def grade_until_found(person, good):
    """As an honest annotator does. It gives the first page that they saw, or None if there was no work."""
    work = person.work()
    if not work["assignment"]:
        return None
    size, texts = work["item"]["page_size"], [each["text"] for each in work["item"]["candidates"]]
    seen = texts[: (texts.index(good) // size + 1) * size]
    assert person.grade(work, ["O" if text == good else "X" for text in seen]).status_code == 200
    return texts[:size]


def first_pages(project, annotator, good):
    pages = [grade_until_found(annotator(project, f"a{number}"), good) for number in range(8)]
    return [page for page in pages if page]


def test_it_moves_to_the_first_page_until_it_and_what_it_displaced_have_their_votes(load, annotator, export):
    pages = first_pages(load([context(candidates=[{"used": True}] + [{}] * 24)]), annotator, "返事15")
    assert [("返事0" in page, "返事15" in page) for page in pages] == [
        (True, False),
        (True, True),
        (True, True),
        (True, False),
    ]
    correct = [each.get("correct") for each in export()[0]["candidates"]]
    assert (correct[:10], correct[15]) == ([False] * 10, True)


def test_a_find_by_the_last_person_opens_extra_seats(load, annotator, export):
    project = load([context(candidates=25)])
    for name in "xy":
        grade_until_found(annotator(project, name), "返事3")
    assert len(first_pages(project, annotator, "返事15")) == 3
    assert export()[0]["candidates"][15]["correct"]


@pytest.mark.parametrize(("good", "overlap", "answers"), [("返事3", 3, 3), ("返事15", 1, 1)])
def test_no_seat_is_added_without_need(load, annotator, good, overlap, answers):
    assert len(first_pages(load([context(candidates=25)], "--overlap", overlap), annotator, good)) == answers


def test_it_ends_even_on_pages_of_one(load, annotator, command):
    project = load([context(candidates=[{"used": True}, {}])])
    command("project", "p", "--set", "page_size=1")
    for name in "xy":
        grade_until_found(annotator(project, name), "返事0")
    assert len(first_pages(project, annotator, "返事1")) == 3


def test_it_ends_even_when_a_whole_page_is_marked_used(load, annotator):
    assert (
        len(first_pages(load([context(candidates=[{"used": True}] * 10 + [{}] * 10)]), annotator, "返事15"))
        == 4
    )


def test_rejecting_one_of_its_voters_reopens_a_seat(load, annotator, export):
    project = load([context(candidates=25)])
    for name in "xy":
        grade_until_found(annotator(project, name), "返事3")
    first_pages(project, annotator, "返事15")
    set_rejected(project.members.get(name="a1"), True)
    assert "返事15" in grade_until_found(annotator(project, "z"), "返事15")
    assert export()[0]["candidates"][15]["correct"]


def test_imported_votes_alone_add_no_seat(load):
    candidates = [{"votes": votes("XXX")}] * 10 + [{"votes": votes("O")}]
    assert not load([context(candidates=candidates)]).assignments.filter(state="open").exists()
