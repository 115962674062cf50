import json

import pytest

from tests.samples import context


def texts(work):
    return [candidate["text"] for candidate in work["item"]["candidates"]]


def test_everyone_gets_the_used_candidate_on_the_same_first_page_in_their_own_order(load, annotator):
    project = load([context(candidates=[{}] * 24 + [{"used": True}])])
    pages = [texts(annotator(project, name).work())[:10] for name in "abc"]
    assert {frozenset(page) for page in pages} == {frozenset(f"返事{number}" for number in [*range(9), 24])}
    assert len({tuple(page) for page in pages}) == 3


def test_case_23_nothing_shows_the_used_candidate_or_other_votes(load, annotator):
    secret = {"used": True, "system_score": 0.987, "votes": [{"annotator": "earlier", "label": "O"}]}
    work = annotator(load([context(candidates=[secret, {}], meta={"note": "private"})]), "a").work()
    assert set(work["item"]) == {"id", "context", "candidates", "page_size", "require_circle"}
    assert all(set(candidate) == {"id", "text"} for candidate in work["item"]["candidates"])
    assert not any(leak in json.dumps(work) for leak in ('"r0"', '"r1"', "0.987", "earlier", "private"))


def test_grades_reach_the_candidates_that_were_shown(load, annotator, export):
    a = annotator(load([context()]), "a")
    work = a.work()
    assert a.grade(work, "OTX").status_code == 200
    stored = {candidate["text"]: candidate["votes"][0]["label"] for candidate in export()[0]["candidates"]}
    assert stored == dict(zip(texts(work), "OTX", strict=True))


@pytest.mark.parametrize(
    ("candidates", "grades", "passed", "refusal"),
    [
        (25, "O" + "X" * 9, False, None),
        (25, "X" * 19 + "O", False, None),
        (25, "X" * 24 + "O", False, None),
        (25, "X" * 20, True, None),
        (4, "XTXT", True, None),
        (1, "X", False, None),
        (25, "X" * 10, False, "At least one ○"),
        (25, "X" * 10, True, "one more page"),
        (25, "O" + "X" * 19, True, "one has it"),
        (25, "O" * 9, False, "Still without a grade: 1"),
        (25, "O" * 11, False, "Still without a grade: 9"),
        (25, "", True, "Still without a grade: 10"),
        (2, "OZ", False, "“Z” is not one of O, T, X"),
    ],
)
def test_what_makes_an_answer_whole(load, annotator, candidates, grades, passed, refusal):
    a = annotator(load([context(candidates=candidates)]), "a")
    reply = a.grade(a.work(), grades, **{"pass": passed})
    assert reply.status_code == (400 if refusal else 200)
    assert refusal is None or refusal in reply.json()["detail"]
    assert a.member.assignments.get().answers.count() == (refusal is None)


def test_imported_ids_are_not_accepted_as_grades(load, annotator):
    a = annotator(load([context(candidates=1)]), "a")
    assert a.answer(a.work(), {"grades": {"r0": "O"}}).json()["field"] == "answer.grades"


def test_a_pass_keeps_its_votes_and_counts_as_work(load, annotator, export):
    a = annotator(load([context(candidates=2)]), "a")
    assert a.grade(a.work(), "TX", **{"pass": True}).json()["next"]["reason"] == "finished"
    assert sorted(candidate["votes"][0]["label"] for candidate in export()[0]["candidates"]) == ["T", "X"]
    assert a.member.assignments.get().state == "submitted"


def test_the_circle_can_be_made_optional(load, annotator, command):
    a = annotator(load([context()]), "a")
    command("project", "p", "--set", "require_circle=false")
    assert a.grade(a.work(), "XXX").status_code == 200


def test_a_new_page_size_does_not_disturb_a_lease(load, annotator, command):
    a = annotator(load([context(candidates=12)]), "a")
    work = a.work()
    command("project", "p", "--set", "page_size=4")
    assert a.work() == work
    assert a.grade(work, "O" * 10).status_code == 200
