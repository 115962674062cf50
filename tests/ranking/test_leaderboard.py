"""The leaderboard and the planner, from imported votes to the command, the API and the pages."""

import csv
import io
import json
import random

import pytest
from django.core.management import CommandError
from pytest import approx
from scipy import stats

from annotation.projects.models import SourceType
from annotation.quality.models import Decision
from ranking.judges.models import Source
from ranking.systems import api, leaderboard
from tests import samples
from tests.samples import HOSTILE, context, utterance, votes
from tests.working import do_job

PAGE = "/p/p/ranking/leaderboard/"
WEIGHTS = {"O": 10, "T": -5, "X": -10}


def rivals(key, grades, people="abc", **more):
    """`grades` has each system's votes."""
    return context(
        key, [{"system": name, "votes": votes(own, people)} for name, own in grades.items()], **more
    )


def drawn(count, systems=("good", "fair", "poor")):
    """The grade that each reply deserves."""
    draw = random.Random(1)
    return [
        {name: draw.choices("OTX", [6 - 2 * at, 2, 2])[0] for at, name in enumerate(systems)}
        for _ in range(count)
    ]


def partly_voted(grades, voted, **more):
    return [
        rivals(f"c{at}", {name: 3 * grade * (at < voted) for name, grade in each.items()}, **more)
        for at, each in enumerate(grades)
    ]


@pytest.fixture
def board(command):
    return lambda *options: json.loads(command("systems", "p", "--json", *options))


@pytest.fixture
def judge(command, tmp_path):
    def add(grades, name="j"):
        rows = (
            {"id": f"c{at}", "grades": {f"r{place}": grade for place, grade in enumerate(each.values())}}
            for at, each in enumerate(grades)
        )
        command("judge", "p", name, "--file", samples.write(tmp_path / "judge.jsonl", rows))

    return add


def by_name(found):
    return {each["name"]: each for each in found["systems"]}


def test_means_and_paired_tests_equal_scipys_with_holms_correction(load, board):
    grades = drawn(40)
    load(partly_voted(grades, 40))
    found, scores = board(), {name: [WEIGHTS[each[name]] for each in grades] for name in grades[0]}
    assert [(each["name"], each["replies"]) for each in found["systems"]] == [(name, 40) for name in scores]
    for each in found["systems"]:
        assert each["score"]["value"] == approx(sum(scores[each["name"]]) / 40)
        assert each["circle"]["value"] == approx(scores[each["name"]].count(10) / 40)
        assert each["score"]["low"] < each["score"]["value"] < each["score"]["high"]
    highest = 0
    for rank, pair in enumerate(sorted(found["pairs"], key=lambda pair: pair["p_uncorrected"])):
        expected = stats.ttest_rel(scores[pair["a"]], scores[pair["b"]])
        assert [pair["difference"]["low"], pair["difference"]["high"]] == approx(
            expected.confidence_interval()
        )
        assert pair["p"] == approx(highest := max(highest, min(1, (3 - rank) * expected.pvalue)))
    assert (len(found["pairs"]), found["warnings"], board()) == (3, [], found)
    assert api.LeaderboardFigures(**found).model_dump() == found


def test_each_labelled_reply_weighs_the_same_and_each_context_in_a_test(load, board):
    twice = rivals("two", {"a": "OOOOOX", "b": "XXX"}, "abcdef")
    twice["candidates"] += [
        {"id": "again", "text": "別の返事", "system": "a", "votes": votes("TTT")},
        {"id": "no system", "text": "誰の返事", "votes": votes("OOO")},
    ]
    final = context(
        "final", [{"system": "a", "score": 30, "correct": True}, {"system": "b", "correct": False}]
    )
    load([twice, final, rivals("short", {"a": "X", "b": "OOO", "idle": ""})])
    found = board()
    a, b, idle = found["systems"]
    assert (a["replies"], a["written"], a["votes"], b["replies"]) == (3, 4, 9, 3)
    assert a["score"]["value"] == approx((40 / 6 - 5 + 30) / 3)
    assert [a[share]["value"] for share in ("circle", "triangle", "cross")] == approx(
        [11 / 18, 1 / 3, 1 / 18]
    )
    assert (idle["replies"], idle["score"]) == (0, {"value": None, "low": None, "high": None})
    pair = found["pairs"][0]
    assert (pair["contexts"], pair["difference"]["value"]) == (2, approx(((40 / 6 - 5) / 2 + 10 + 40) / 2))
    assert [each["p"] for each in found["pairs"][1:]] == [None, None]
    said = " ".join(found["warnings"])
    assert all(part in said for part in ("yet: idle", "fewer than 10", "partly on different", "needed”: 1."))


def test_systems_with_dialogues_and_people_of_their_own_are_compared_unpaired_with_warnings(load, board):
    grades = drawn(24, "ab")
    load(
        rivals(f"{name}{at}", {name: 3 * each[name]}, people, group=f"{name}{at // 2}")
        for name, people in (("a", "abc"), ("b", "xyz"))
        for at, each in enumerate(grades)
    )
    found = board()
    dialogues = [
        [(WEIGHTS[x[name]] + WEIGHTS[y[name]]) / 2 for x, y in zip(grades[::2], grades[1::2], strict=True)]
        for name in "ab"
    ]
    [pair] = found["pairs"]
    assert (pair["paired"], pair["p"]) == (False, approx(stats.ttest_ind(*dialogues, equal_var=False).pvalue))
    assert ["different people" in found["warnings"][0], "not paired" in found["warnings"][1]] == [True, True]


def test_withdrawn_items_and_a_models_final_labels_do_not_count(load, board):
    project = load(
        rivals(key, {"a": grades}) for key, grades in {"kept": "OOO", "gone": "XXX", "model": ""}.items()
    )
    project.items.filter(key="gone").update(withdrawn=True)
    value = {"candidates": {"r0": {"correct": False}}}
    Decision.objects.create(item=project.items.get(key="model"), value=value, source=SourceType.MODEL)
    [only] = board()["systems"]
    assert (only["replies"], only["score"]) == (1, {"value": 10, "low": None, "high": None})


def test_votes_that_copies_share_are_one_piece_of_evidence(load, board, annotator):
    replies = [{"system": "a"}, {"system": "b"}]
    project = load(
        [context("same", replies) | {"id": f"c{at}", "group": f"g{at}"} for at in range(12)],
        "--split",
        "train",
        "--overlap",
        1,
    )
    person = annotator(project, "rin")
    work = person.work()
    grades = {each["id"]: "O" if each["text"] == "返事0" else "X" for each in work["item"]["candidates"]}
    assert person.answer(work, {"grades": grades}).json()["next"]["assignment"] is None
    found = board()
    best = found["systems"][0]
    assert (best["name"], best["replies"], best["votes"], best["dialogues"]) == ("a", 12, 1, 1)
    assert (found["pairs"][0]["difference"]["value"], found["pairs"][0]["p"]) == (20, None)


def test_a_good_judge_narrows_the_intervals_and_a_flattering_one_does_not_move_them(load, board, judge):
    grades = drawn(200)
    load(partly_voted(grades, 40))
    judge(grades, "good")
    judge([dict.fromkeys(each, "O") for each in grades], "flatterer")
    plain, aided, flattered = board(), board("--judge", "good"), board("--judge", "flatterer")
    for name, each in by_name(aided).items():
        alone = by_name(plain)[name]
        assert (each["replies"], each["labelled"]) == (200, 40)
        assert each["score"]["value"] == approx(sum(WEIGHTS[own[name]] for own in grades) / 200, abs=0.25)
        assert each["circle"]["value"] == approx(sum(own[name] == "O" for own in grades) / 200, abs=0.02)
        assert each["score"]["high"] - each["score"]["low"] < 0.6 * (
            alone["score"]["high"] - alone["score"]["low"]
        )
        assert sum(each[share]["value"] for share in ("circle", "triangle", "cross")) == approx(1)
        assert by_name(flattered)[name]["score"] == alone["score"]
    assert "treated as a random sample" in aided["notes"][0]
    assert flattered["pairs"] == plain["pairs"] != aided["pairs"]
    with pytest.raises(CommandError, match="flatterer, good"):
        board("--judge", "other")


def test_one_imported_vote_a_reply_is_enough_to_correct_a_judge(load, board, judge):
    grades = drawn(200)
    load(rivals(f"c{at}", {"good": each["good"] * (at < 40)}) for at, each in enumerate(grades))
    judge([{"good": each["good"]} for each in grades])
    assert "“Votes needed”: 40. Set it to 1" in board()["warnings"][1]
    aided = board("--judge", "j")
    truth = sum(WEIGHTS[each["good"]] for each in grades) / 200
    assert (aided["systems"][0]["score"]["value"], aided["warnings"]) == (approx(truth, abs=0.25), [])


def test_picked_votes_never_correct_a_judge(load, board, judge):
    grades = drawn(60)
    project = load(partly_voted(grades, 30))
    judge(grades)
    before = board("--judge", "j")
    load(partly_voted([dict.fromkeys(each, "X") for each in grades], 60)[45:])
    project.assignments.filter(item__key__in=[f"c{at}" for at in range(45, 60)]).update(priority=-1)
    assert board("--judge", "j")["systems"] == before["systems"]
    assert "chose them for grading: 45." in board("--judge", "j")["warnings"][0]
    assert "picked them, and so may not be typical: 45." in board()["warnings"][0]


@pytest.mark.parametrize("source", [Source.LLM, Source.RUN])
def test_a_judge_that_knows_the_votes_by_heart_is_not_believed(load, board, judge, source):
    grades = drawn(90)
    project = load(partly_voted(grades, 30, split="train"))
    judge([each if at < 30 else dict.fromkeys(each, "O") for at, each in enumerate(grades)])
    assert board("--judge", "j")["systems"][2]["score"]["value"] > 3  # so it would mislead
    project.judges.update(source=source)
    for item in project.items.order_by("pk")[: 30 if source == Source.LLM else 1]:
        project.judges.get().taught.create(item=item)
    assert [each["score"] for each in board("--judge", "j")["systems"]] == [
        each["score"] for each in board()["systems"]
    ]


def test_slices_by_a_contexts_or_a_replys_metadata(load, board):
    records = [
        rivals(
            f"c{at}",
            {"a": "OOO" if at % 2 else "XXX", "b": "TTT"},
            meta={"turns": at} | ({"odd": True} if at % 2 else {}),
        )
        for at in range(24)
    ]
    records[1]["candidates"][0]["meta"] = {"prompt": "short"}
    load(records)

    def sliced(field):
        return {
            part["value"]: {
                each["name"]: (each["replies"], each["score"]["value"]) for each in part["systems"]
            }
            for part in board("--by", field)["slices"]
        }

    assert board()["fields"] == ["meta.odd", "meta.turns", "reply.prompt", "split"]
    assert sliced("meta.odd") == {
        "true": {"a": (12, 10), "b": (12, -5)},
        None: {"a": (12, -10), "b": (12, -5)},
    }
    assert list(sliced("meta.turns")) == ["0 – 5", "6 – 11", "12 – 17", "18 – 23"]
    assert sliced("reply.prompt")["short"] == {"a": (1, 10)}
    assert "There are: meta.odd" in board("--by", "odd")["warnings"][0]


def test_names_stay_text_on_every_page_and_in_every_file(load, browser_of, command):
    names = ["=1+1", r"\input{x}_50%|b", HOSTILE]
    client = browser_of(load(partly_voted(drawn(12, names), 12, meta={HOSTILE: HOSTILE})))
    for address in (f"{PAGE}?by=meta.{HOSTILE}", f"{PAGE}side-by-side/?a={HOSTILE}", "/p/p/ranking/planner/"):
        text = client.get(address).text
        assert "&lt;img src=x" in text
        assert "<img src=x" not in text
    latex, markdown, sheet = (
        client.get(f"{PAGE}?download=systems.{end}").text for end in ("tex", "md", "csv")
    )
    assert r"\textbackslash{}input\{x\}\_50\%\textbar{}b & 12 &" in latex
    assert r"| \\input{x}\_50%\|b | 12 |" in markdown
    assert "'=1+1" in [row[0] for row in csv.reader(io.StringIO(sheet))]
    assert latex in command("systems", "p", "--format", "latex")
    assert latex in command("method", "p", "--format", "latex")


def test_side_by_side_shows_the_widest_gaps_first_in_either_direction(load, browser_of):
    grades = {"small": ("OOO", "OOT"), "tie": ("TTT", "TTT"), "wide": ("OOO", "XXX"), "back": ("XXX", "TTT")}
    client = browser_of(load(rivals(key, dict(zip("ab", both, strict=True))) for key, both in grades.items()))

    def shown(query):
        return [row["item"].key for row in client.get(f"{PAGE}side-by-side/?{query}").context["rows"]]

    assert [shown(""), shown("a=b&b=a"), shown("a=b")] == [["wide", "small"], ["back"], ["back"]]
    assert "Choose two different" in client.get(f"{PAGE}side-by-side/?a=a&b=a").text


def test_a_large_project_says_that_it_is_computing_and_keeps_each_question_apart(
    load, browser_of, annotator, board, judge, monkeypatch
):
    monkeypatch.setattr(leaderboard, "ON_THE_SPOT", 5)
    project = load(partly_voted(drawn(20), 12))
    judge(drawn(20))
    client, script = browser_of(project), annotator(project, "rin", "researcher").client

    def ask(query=""):
        return script.get(f"/api/v1/projects/p/systems/{query}").json()

    assert "Computing…" in client.get(PAGE).text
    assert (ask("?judge=j")["figures"], ask()["busy"]) == (None, True)
    for job in leaderboard.LEADERBOARD_TASK.jobs(project):
        do_job(job.pk)
    assert [ask()["figures"], ask("?judge=j")["figures"]] == [board(), board("--judge", "j")]
    assert script.get("/api/v1/projects/p/systems/plan/").json()["figures"]["pilot_dialogues"] == 12
    load([rivals("new", {"late": "OOO"})])
    assert "out of date" in client.get(PAGE).text
    assert "late" in client.get(f"{PAGE}?download=systems.csv").text


def test_a_project_without_systems_says_how_to_get_them(load, browser_of, board, command):
    client = browser_of(load([context()]))
    assert (board()["systems"], board()["pairs"]) == ([], [])
    for address in (PAGE, f"{PAGE}side-by-side/", "/p/p/ranking/planner/"):
        assert "No reply names its system" in client.get(address).text
    load([utterance()], slug="other")
    with pytest.raises(CommandError, match="Only a ranking project"):
        command("systems", "other")


def test_the_plan_is_that_of_a_t_test_and_a_little_more_for_the_pilots_doubt(load, command):
    draw = random.Random(2)
    grades = [
        {name: "".join(draw.choices(2 * grade + "OTX", k=3)) for name, grade in each.items()}
        for each in drawn(60, "ab")
    ]
    load(rivals(f"c{at}", each) for at, each in enumerate(grades))
    plan = json.loads(command("plan", "p", "--difference", "2", "--pay", "12.5", "--json"))
    single, triple = plan["designs"]
    spread = stats.tstd(
        [sum(WEIGHTS[g] for g in each["a"]) / 3 - sum(WEIGHTS[g] for g in each["b"]) / 3 for each in grades]
    )
    size = triple["dialogues"]
    assert 0.8 < stats.nct.sf(stats.t.ppf(0.975, size - 1), size - 1, 2 / spread * size**0.5) < 0.82
    assert (triple["contexts"], triple["votes"], triple["cost"]) == (size, 6 * size, 3 * size * 12.5)
    assert single["dialogues"] > size
    assert single["cost"] < triple["cost"]
    assert api.PlanFigures(**plan).model_dump() == plan


@pytest.mark.parametrize(
    "query, cause",
    [
        ("", "needs a pilot"),
        ("a=c", "not one of a, b"),
        ("difference=21", "more than 20"),
        ("difference=0", "0.001"),
    ],
)
def test_a_plan_that_cannot_be_made_says_why(load, annotator, browser_of, query, cause):
    project = load(rivals(f"c{at}", {"a": "OOO", "b": "XXX"}) for at in range(6))
    reply = annotator(project, "rin", "researcher").client.get(f"/api/v1/projects/p/systems/plan/?{query}")
    assert (reply.status_code, cause in reply.text) == (400, True)
    assert cause in browser_of(project).get(f"/p/p/ranking/planner/?{query}").text
