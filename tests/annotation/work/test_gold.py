import pytest

from annotation.kinds.gold import GoldRules
from annotation.kinds.judgments import Judgments
from annotation.privacy.choosing import withdraw_alone
from annotation.projects.models import Member
from annotation.quality import gold_items, reviewing
from annotation.quality.gold_reach import blind_spots, constants_that_pass
from annotation.work.labelling import claim, set_active
from nlu.domain import marking as nlu_marking
from ranking.domain import marking, scores
from ranking.domain.rules import Rules
from tests.ranking.grades import graded
from tests.samples import context, span, utterance, votes

GOOD_AND_BAD = [{"text": "良い", "votes": votes("OOO")}, {"text": "悪い", "votes": votes("XXX")}]
RIGHT, WRONG, NEAR = {"良い": "O", "悪い": "X"}, {"良い": "X", "悪い": "O"}, {"良い": "O", "悪い": "T"}


@pytest.fixture
def project_with(load):
    """Each gold item makes two judgments."""

    def make(work=30, share=50, **uses):
        known = [
            context(f"{use}{number}", GOOD_AND_BAD) for use, count in uses.items() for number in range(count)
        ]
        project = load(
            [*known, *(context(f"w{number}", [{"text": "良い"}, {"text": "悪い"}]) for number in range(work))]
        )
        for item in project.items.exclude(key__startswith="w"):
            gold_items.make_gold(item, item.key.rstrip("0123456789"), "わけ")
        gold_items.save_rules(project, {"share": share})
        return project

    return make


def say(person, work, grades):
    return person.grade(work, [grades[each["text"]] for each in work["item"]["candidates"]]).json()


def go_through(person, grades, most=100):
    work, seen = person.work(), []
    while work["assignment"] and len(seen) < most:
        seen.append(work)
        work = say(person, work, grades)["next"]
    return seen, work


def test_practice_explains_then_the_test_comes_and_neither_is_a_vote(project_with, annotator, export):
    a = annotator(project_with(work=1, test=5, practice=1), "learner")
    work = a.work()
    assert (work["stage"], a.skip(work).status_code) == ("practice", 400)
    reply = say(a, work, WRONG)
    assert reply["feedback"]["explanation"] == "わけ"
    assert {"subject": "良い", "given": "×", "expected": "○", "is_right": False, "sort": "O"} in reply[
        "feedback"
    ]["checks"]
    assert "feedback" not in say(a, reply["next"], NEAR)
    seen, _ = go_through(a, NEAR)
    assert [work.get("stage") for work in seen] == ["test"] * 4 + [None]
    assert [record["id"] for record in export() if "learner" in str(record)] == ["w0"]


@pytest.mark.parametrize(("tests", "stopped"), [(5, "failed"), (4, None)])
def test_no_one_fails_on_fewer_than_ten_judgments(project_with, annotator, tests, stopped):
    seen, end = go_through(annotator(project_with(work=1, test=tests), "careless"), WRONG)
    assert (end["reason"], end.get("stopped"), len(seen)) == ("finished", stopped, 5)


def test_a_careless_annotator_is_paused_at_ten_judgments_and_can_be_let_back(project_with, annotator):
    project = project_with(hidden=20)
    a = annotator(project, "careless")
    seen, end = go_through(a, WRONG)
    assert end["stopped"] == "paused"
    assert sum(work["item"]["id"].startswith("hidden") for work in seen) == 5
    set_active(a.member, True)
    seen, end = go_through(a, RIGHT)
    assert "stopped" not in end and len(seen) > 20


def test_hidden_gold_comes_at_its_share_and_only_to_annotators(project_with, annotator):
    project = project_with(work=50, share=20, hidden=20)
    for role, expected in (("annotator", 8), ("reviewer", 0)):
        seen, _ = go_through(annotator(project, role, role), RIGHT, most=40)
        assert sum(work["item"]["id"].startswith("hidden") for work in seen) == expected


def test_nothing_in_a_payload_shows_gold(project_with, annotator):
    """Case 23."""
    a = annotator(project_with(hidden=5), "curious")
    seen, _ = go_through(a, RIGHT, most=6)
    assert {work["item"]["id"][0] for work in seen} == {"h", "w"}
    ids = [work["assignment"] for work in seen]
    assert ids == sorted(ids)
    again = [a.client.get(f"/api/v1/assignments/{pk}/").json() for pk in ids]
    for replies in (seen, again):
        assert (
            len(
                {
                    (*reply, *reply["item"], *reply["item"]["candidates"][0], reply.get("state"))
                    for reply in replies
                }
            )
            == 1
        )


def test_marks_follow_the_rule_a_decision_and_the_end_of_gold(project_with, annotator):
    project = project_with(work=1, test=1)
    a = annotator(project, "learner")
    say(a, a.work(), NEAR)
    item = project.items.get(key="test0")
    marks = a.member.assignments.filter(item=item).values_list("right", "judged")
    assert marks.get() == (1, 1)  # the △ is neither right nor wrong
    gold_items.save_rules(project, {"strict": True})
    assert marks.get() == (1, 2)
    reviewing.decide(item, Member.objects.get(pk=a.member.pk), graded("OT"))
    assert marks.get() == (2, 2)
    gold_items.remove_gold(item)
    assert marks.get() == (0, 0)


def test_one_click_makes_an_agreed_item_gold_and_closes_its_seats(load, browser_of):
    project = load([context("agreed", GOOD_AND_BAD), context("open")], "--overlap", 5)
    client = browser_of(project)
    for item in project.items.all():
        client.post(f"/p/p/items/{item.pk}/gold/", {"use": "hidden"})
    assert [gold.item.key for gold in project.gold.all()] == ["agreed"]
    assert {seat.item.key for seat in project.assignments.filter(state="open")} == {"open"}


@pytest.mark.parametrize(
    ("given", "known"),
    [("OOO", "O"), ("OOT", "O"), ("XXT", "X"), ("OOX", None), ("OTX", None), ("TTT", None), ("OO", None)],
)
def test_only_a_clear_grade_becomes_gold(given, known):
    judgments = Judgments(context(candidates=1), {str(n): graded(grade) for n, grade in enumerate(given)})
    found = marking.known_answer(judgments, scores.merge(judgments, Rules()), Rules())
    assert found == (known and graded(known))


@pytest.mark.parametrize(
    ("slots", "lenient", "strict"),
    [
        ([span(0, 2)], True, True),
        ([span(0, 3)], True, False),
        ([span(0, 2, "date")], False, False),
        ([], False, False),
    ],
)
def test_an_edge_that_is_off_is_a_near_miss(slots, lenient, strict):
    known, answer = {"intent": "A", "slots": [span(0, 2)]}, {"intent": "B", "slots": slots}
    for is_strict, expected in ((False, lenient), (True, strict)):
        checks = nlu_marking.checks({"text": "札幌市の天気"}, known, answer, is_strict)
        assert [check.is_right for check in checks] == [False, expected]


@pytest.mark.parametrize(("items", "fails"), [(1, False), (2, True)])
def test_one_grade_throughout_fails_though_it_is_mostly_right(items, fails):
    content, known = context(candidates=10), graded("OOXXXXXXXX")
    checks = marking.checks(content, known, graded("X" * 10), strict=False)
    assert GoldRules().fails(checks * items) is fails


def test_withdrawn_gold_counts_against_no_one(project_with, annotator):
    project = project_with(work=1, test=8)
    a = annotator(project, "honest")
    go_through(a, WRONG, most=3)
    withdraw_alone(project, project.items.filter(key__in=["test0", "test1", "test2"]))
    assert "stopped" not in go_through(a, RIGHT)[1]
    assert sum(a.member.assignments.values_list("judged", flat=True)) == 10


def test_with_the_default_share_a_careless_annotator_is_still_judged_early(project_with, annotator):
    seen, end = go_through(annotator(project_with(work=50, share=10, hidden=20), "careless"), WRONG)
    assert end["stopped"] == "paused" and len(seen) <= 17


def answer_throughout(person, grade):
    work, seen = person.work(), []
    while work["assignment"]:
        seen.append(work["item"]["id"])
        grades = grade * len(work["item"]["candidates"])
        work = person.grade(work, grades, **{"pass": grade != "O"}).json()["next"]
    return seen, work.get("stopped")


@pytest.mark.parametrize("grade", "OTX")
@pytest.mark.parametrize(("use", "standing"), [("test", "failed"), ("hidden", "paused")])
def test_no_grade_throughout_passes(project_with, annotator, grade, use, standing):
    project = project_with(**{use: 5})
    assert answer_throughout(annotator(project, "idle"), grade)[1] == standing
    assert not set(constants_that_pass(project, 5)) & set("○△×")


def test_one_circle_among_nine_crosses_is_enough_for_the_test(load, annotator):
    project = load([context("t", [{"votes": votes(grade * 3)} for grade in "OXXXXXXXXX"]), context("w")])
    gold_items.make_gold(project.items.get(key="t"), "test")
    assert answer_throughout(annotator(project, "idle"), "X") == (["t"], "failed")


def test_a_token_circle_does_not_save_triangles_throughout():
    known = graded("OXXXXOXXXX")
    checks = marking.checks(context("c", 10), known, graded("OTTTTTTTTT"), strict=False)
    assert GoldRules().fails(checks) and not GoldRules(bar=0).fails(checks)


@pytest.mark.parametrize(("rare", "stopped", "passing"), [(1, "failed", []), (0, None, ["Weather"])])
def test_the_commonest_intent_throughout_fails_or_is_warned_of(load, annotator, rare, stopped, passing):
    intents = ["Route"] * rare + ["Weather"] * (10 - rare)
    project = load(
        [utterance(f"t{n}", f"文{n}", intent=intent, slots=[]) for n, intent in enumerate(intents)]
    )
    for item in project.items.all():
        gold_items.make_gold(item, "test")
    a = annotator(project, "idle")
    work = a.work()
    while work["assignment"]:
        work = a.answer(work, {"intent": "Weather"}).json()["next"]
    assert (work.get("stopped"), constants_that_pass(project, 0)) == (stopped, passing)


def test_gold_that_cannot_tell_a_constant_answer_says_so(load):
    crosses = [context(f"x{n}", [{"votes": votes("XXX")}] * 2) for n in range(30)]
    project = load([*crosses, *(context(f"o{n}", GOOD_AND_BAD) for n in range(3))])
    assert constants_that_pass(project, 33) == ["○", "△", "×"]
    for item in project.items.all():
        gold_items.make_gold(item)
    assert constants_that_pass(project, 33) == []
    [warning] = blind_spots(project, hidden_items=6)  # too few to meet the circles
    assert "(×)" in warning


def test_an_answer_to_the_test_is_final(project_with, annotator):
    a = annotator(project_with(work=1, test=5), "careless")
    seen, _ = go_through(a, WRONG, most=4)
    assert [say(a, work, RIGHT).get("detail") for work in seen] == [
        "An answer to the test cannot be changed."
    ] * 4
    assert go_through(a, RIGHT)[1]["stopped"] == "failed"


def test_a_test_item_that_is_held_back_is_waited_for(project_with, annotator):
    project = project_with(work=1, test=1)
    member, held = annotator(project, "hired").member, project.items.filter(key="test0")
    held.update(privacy="suspect")
    assert (claim(member, True), member.standing) == (None, "new")
    assert "may hold personal details: 1" in blind_spots(project)[0]
    held.update(privacy="allowed")
    assert claim(member, True).gold_use == "test"


@pytest.mark.parametrize(("use", "standing"), [("test", "failed"), ("hidden", "paused")])
def test_the_required_circle_and_triangles_on_the_rest_do_not_pass(load, annotator, use, standing):
    known = [context(f"g{n}", [{"votes": votes(grade * 3)} for grade in "OOXXX"]) for n in range(6)]
    project = load([*known, *(context(f"w{n}", 5) for n in range(30))])
    for item in project.items.filter(key__startswith="g"):
        gold_items.make_gold(item, use)
    gold_items.save_rules(project, {"share": 50})
    a = annotator(project, "idle")
    work = a.work()
    while work["assignment"]:
        work = a.grade(work, "OTTTT").json()["next"]
    assert (work.get("stopped"), constants_that_pass(project, 6)) == (standing, [])
