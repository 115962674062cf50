"""Why a reply got △ or ×: asked, stored, counted by system, and exported."""

import pytest
from django.core.management import CommandError
from django.utils import translation

from ranking.systems import reasons
from tests.samples import HOSTILE, context

PATH = "/api/v1/projects/p/reasons/"
PAGE = "/p/p/ranking/reasons/"


def vote(name, reason=None, label="X"):
    return {"annotator": name, "label": label} | ({"reason": reason} if reason else {})


@pytest.fixture
def project(load):
    return load([context("c1", [{"system": "a"}, {"system": "b"}])], "--overlap", 1)


@pytest.fixture
def change(project, annotator):
    client = annotator(project, "boss", "researcher").client
    return lambda **body: client.patch(PATH, body, content_type="application/json")


def send(person, work, grade, reason):
    shown = {each["text"]: each["id"] for each in work["item"]["candidates"]}
    grades = {shown["返事0"]: grade, shown["返事1"]: "O"}
    return person.answer(work, {"grades": grades, "reasons": {shown["返事0"]: reason}})


def test_a_reason_is_asked_only_where_the_project_says_so(project, change, annotator, export):
    x = annotator(project, "x")
    assert "reasons" not in x.work()["item"]
    change(ask=True)
    work = x.work()
    assert len(work["item"]["reasons"]) == 17
    assert send(x, work, "X", "repetition").status_code == 200
    saved = x.client.get(f"/api/v1/assignments/{work['assignment']}/").json()["answer"]
    assert list(saved["reasons"].values()) == ["repetition"]
    assert [each["votes"] for each in export()[0]["candidates"]] == [
        [vote("x", "repetition")],
        [vote("x", label="O")],
    ]


@pytest.mark.parametrize(("grade", "reason"), [("O", "repetition"), ("X", "unheard-of")])
def test_a_reason_must_be_listed_and_go_with_a_fault(project, annotator, grade, reason):
    x = annotator(project, "x")
    refusal = send(x, x.work(), grade, reason)
    assert refusal.status_code == 400 and "answer.reasons" in refusal.content.decode()


def test_an_edited_list_keeps_its_votes_and_takes_an_answer_that_was_under_way(project, change, annotator):
    change(ask=True, reasons=[{"name": "長い"}, {"id": "repetition"}])
    x = annotator(project, "x")
    work = x.work()
    listed = change(reasons=[{"id": "repetition", "name": "くどい"}]).json()["reasons"]
    assert [each["name"] for each in listed if each["is_offered"]] == ["くどい"]
    assert send(x, work, "T", "長い").status_code == 200
    assert change(reasons=[{"name": "長い"}]).json()["reasons"][0]["id"] == "長い"


@pytest.mark.parametrize(
    "wanted", [[{"name": " "}], [{"name": "a"}, {"name": "Ａ"}], [{"name": "a" * 61}], [{"name": "a"}] * 26]
)
def test_a_bad_list_changes_nothing(project, change, wanted):
    assert change(ask=True, reasons=wanted).status_code == 400
    project.refresh_from_db()
    assert not project.rules.ask_reasons and len(reasons.offered(project)) == 17


def test_an_error_type_that_was_left_alone_follows_the_readers_language(project):
    with translation.override("ja"):
        reasons.save(project, reasons.offered(project)[:2], None, None)
    assert [each["name"] for each in reasons.offered(project)] == ["Unreadable", "Bad grammar"]


def test_the_page_edits_the_list_and_notices_another_tab(project, browser_of):
    client = browser_of(project)
    revision = client.get(PAGE).context["revision"]
    form = {"revision": revision, "ask": "on", "keep": [1, 2], "id": ["repetition", "", ""]}
    form |= {"name": ["Repeats", HOSTILE[:60], ""], "description": ["", "", ""], "restore": "contradiction"}
    assert [client.post(PAGE, form).status_code for _ in range(2)] == [302, 302]
    assert [each["id"] for each in reasons.offered(project)] == [HOSTILE[:60].strip(), "contradiction"]
    assert "<script>" not in client.get(PAGE).content.decode().partition('id="list"')[2]
    assert "meanwhile" in client.post(PAGE, form | {"keep": [0]}).context["error"]


VOTED = [
    context(
        "c1",
        [
            {"system": "a", "votes": [vote("x", "repetition"), vote("y", "repetition"), vote("z")]},
            {"system": "b", "votes": [vote("x", "長い"), vote("y", "repetition", "T"), vote("z", label="O")]},
        ],
    ),
    context(
        "c2",
        [
            {"system": "a", "text": "はい", "votes": [vote("x", "長い"), vote("y", "長い")]},
            {"system": "b", "text": "はい"},
        ],
    ),
]


def test_reasons_are_counted_by_system_with_their_agreement(load, browser_of):
    client = browser_of(load(VOTED))
    counts = client.get(f"{PATH}counts/").json()
    assert {each["id"]: (each["votes"], each["by_system"]) for each in counts["reasons"]} == {
        "repetition": (3, {"a": 2, "b": 1}),
        "長い": (3, {"a": 2, "b": 3}),
    }
    assert [each["without_reason"] for each in counts["systems"]] == [1, 0]
    # Six values in three pairs, one of which differs: 1 − (2 / 6) / (2 · 3 · 3 / 30).
    assert (counts["compared"], counts["alpha_nominal"]) == (3, pytest.approx(4 / 9))
    assert "Repeats & 2 (50\\%) & 1 (25\\%)" in client.get(f"{PAGE}?download=reasons.tex").content.decode()


@pytest.mark.parametrize("format_name", ["native", "csv", "dbdc"])
def test_they_come_back_from_an_export(load, export, command, tmp_path, format_name):
    load(VOTED)
    command("export", "p", "--format", format_name, "--output", tmp_path / "out")
    command("import", "q", tmp_path / "out")
    there, back = ([each for one in export(slug=slug) for each in one["candidates"]] for slug in "pq")
    assert back == there and there[3]["votes"] == [vote("x", "長い"), vote("y", "長い")]


def test_a_file_cannot_give_a_circle_a_reason(load):
    with pytest.raises(CommandError, match="Only △ and ×"):
        load([context("c1", [{"votes": [vote("x", "repetition", "O")]}])])
