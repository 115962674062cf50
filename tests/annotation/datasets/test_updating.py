"""`import --update`, with native records and with sheets that were exported and edited."""

import csv
import json
import unicodedata

import pytest
from django.core.management.base import CommandError
from openpyxl import load_workbook

from annotation.corrections.editing import edit_item
from annotation.corrections.undoing import undo
from annotation.projects.models import Import
from annotation.work.models import Answer
from tests.samples import context, span, utterance, votes

TAGS = {"intent": "Weather", "slots": [span(3, 5)]}
VOTED = utterance("u1", "明日、札幌の天期", annotations=[{"annotator": name, **TAGS} for name in "abc"])
FINAL = utterance("u2", "明日、仙台の天気", meta={"a": 1, "b": 2}, **TAGS)


@pytest.fixture
def sheet(command, tmp_path):
    """Export, let `edit` change the rows as a spreadsheet's user would, and give the update's report."""

    def round_trip(edit, suffix="csv", meanwhile=lambda: None, options=("--update",)):
        path = tmp_path / f"sheet.{suffix}"
        command("export", "p", "--output", path)
        book = load_workbook(path) if suffix == "xlsx" else None
        table = list(book.active.values if book else csv.reader(path.read_text("utf-8-sig").splitlines(True)))
        rows = [dict(zip(table[0], row, strict=True)) for row in table[1:]]
        edit(rows)
        headings = list(dict.fromkeys(name for row in rows for name in row))
        table = [headings, *([row.get(name) for name in headings] for row in rows)]
        if book:
            book.active.delete_rows(1, book.active.max_row)
            for row in table:
                book.active.append(row)
            book.save(path)
        else:
            with path.open("w", encoding="cp932", newline="") as file:
                csv.writer(file).writerows(table)
        meanwhile()
        return json.loads(command("import", "p", path, *options, "--json"))

    return round_trip


def test_a_record_replaces_what_it_gives_and_the_rest_stays(load, export):
    project = load([VOTED, FINAL])
    before = export()
    changes = [
        {"id": "u1", "text": "えっと明日、札幌の天気"},
        {"id": "u2", "intent": "Route", "meta": {"a": 3}},
    ]
    assert load([*changes, utterance("u3")], "--update").report["updated"] == 2
    voted, final, _new = export()
    assert [each["slots"] for each in [voted, *voted["annotations"]]] == [[span(6, 8)]] * 4
    assert "final" not in voted
    assert final == before[1] | {"intent": "Route", "meta": {"a": 3}}
    undo(project.changes.latest("pk"))
    assert export() == before


def test_an_export_changes_nothing_and_its_offsets_follow_an_edited_text(load, export, annotator):
    project = load([VOTED, FINAL, utterance("u3")])
    worker = annotator(project, "w")
    worker.answer(worker.work(), {"intent": "Weather", "slots": [span(0, 2)]})
    records = export()
    assert not load(records, "--update").changes.exists()
    report = load([each | {"text": "あの" + each["text"]} for each in records], "--update").report
    assert (report["updated"], report["answers"], report["kept_answers"]) == (3, 0, 0)
    voted, final, own = export()
    assert voted["slots"] == final["slots"] == [span(5, 7)]
    assert own["annotations"] == [{"annotator": "w", "intent": "Weather", "slots": [span(2, 4)]}]


def test_a_cut_span_keeps_its_votes_and_is_named(load, export):
    load([VOTED])
    report = load([{"id": "u1", "text": "明日、サッポロの天期"}], "--update").report
    assert list(report["notes"].values()) == [["u1"]]
    assert export()[0]["slots"] == [span(3, 7)]


def test_new_votes_outlast_the_undo_with_their_words(load, export):
    project = load([utterance()])
    answer = {"annotator": "a", "slots": [span(3, 5)]}
    load([utterance(text="明日、札幌の天気", annotations=[answer])], "--update")
    assert export()[0]["annotations"] == [answer]
    undo(project.changes.latest("pk"))
    assert export()[0]["annotations"] == [answer | {"slots": [span(0, 2)]}]


def test_undoing_the_import_undoes_its_updates(load, export, command):
    load([FINAL])
    before = export()
    load([{"id": "u2", "text": "明日、仙台の天気は"}, utterance("u3")], "--update")
    command("imports", "p", "--undo", Import.objects.latest("pk").pk)
    assert export() == before


def test_a_rows_number_matches_nothing(command, export, tmp_path):
    path = tmp_path / "a.conll"
    path.write_text("札幌\tB-city\nへ\tO\n")
    command("import", "p", path)
    [before] = export()
    path.write_text("仙台\tB-city\nから\tO\n\n札幌\tB-city\nへ\tO\n")
    assert "update nothing" in command("import", "p", path, "--update")
    assert export()[0] == before
    assert len(export()) == 2


def test_a_candidate_goes_by_its_id_or_text_and_never_by_its_place(load, export):
    load([context(candidates=[{"votes": votes("OOO")}, {"votes": votes("XXX")}])])
    given = [{"text": "新しい返事"}, {"id": "r1", "text": "直した返事", "correct": True}]
    load([{"id": "c1", "candidates": given}], "--update")
    first, second, third = export()[0]["candidates"]
    assert (first["text"], first["votes"]) == ("返事0", votes("OOO"))
    assert (second["text"], second["votes"], second["correct"]) == ("直した返事", votes("XXX"), True)
    assert third == {"id": "r2", "text": "新しい返事"}


def test_bad_input_changes_nothing(load, export):
    load([FINAL])
    before = export()
    with pytest.raises(CommandError, match="line 2"):
        load([{"id": "u2", "intent": "Route"}, {"id": "u9", "intent": "Route"}], "--update")
    assert export() == before


def test_a_table_needs_only_the_ids_and_what_changes(load, export, command, tmp_path):
    load([FINAL])
    (tmp_path / "a.csv").write_text("id,intent,memo\nu2,Route,ここは経路の質問だと思います\n")
    command("import", "p", tmp_path / "a.csv", "--update")
    [record] = export()
    assert (record["text"], record["intent"], record["slots"]) == (FINAL["text"], "Route", FINAL["slots"])
    assert record["meta"] == {"a": 1, "b": 2, "memo": "ここは経路の質問だと思います"}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_only_the_edited_cells_of_a_sheet_count(load, export, sheet, suffix):
    load([VOTED, FINAL, VOTED | {"id": "u3"}, VOTED | {"id": "u4"}, utterance("u5", "007")])
    before = export()

    def edit(rows):
        for row in rows:
            if row["id"] == "u1" and row["annotator"] == "b":
                row["text"] = "ねえ明日、札幌の天気"
            elif row["id"] == "u3" and not row["annotator"]:
                row["intent"] = "Route"
            elif row["id"] == "u4":  # find and replace
                row |= {name: row[name].replace("明日", "あした") for name in ("text", "slots")}
            elif row["id"] == "u5":
                row["text"] = 7
        rows.reverse()

    report = sheet(edit, suffix)
    assert (report["updated"], report["answers"], report["kept_answers"]) == (3, 0, 0)
    typo, final, decided, replaced, number = export()
    assert (typo["text"], typo["slots"], "final" in typo) == ("ねえ明日、札幌の天気", [span(5, 7)], False)
    assert decided == before[2] | {"intent": "Route", "final": True}
    assert (replaced["slots"], "final" in replaced) == ([span(4, 6)], False)
    assert [final, number] == [before[1], before[4]]


def test_a_row_that_changed_since_the_export_is_named_and_the_others_apply(load, export, sheet):
    project = load([utterance(f"u{number}", f"札幌の天気{number}", intent="Weather") for number in range(3)])

    def edit(rows):
        rows[0]["intent"] = rows[1]["intent"] = "Route"

    def meanwhile():
        for item in project.items.exclude(key="u1"):
            edit_item(item, None, {"text": "仙台の天気"})

    report = sheet(edit, meanwhile=meanwhile)
    assert (report["conflicts"], list(report["notes"].values())[-1]) == (["u0"], ["u2"])
    found = [(each["text"], each["intent"]) for each in export()]
    assert found == [("仙台の天気", "Weather"), ("札幌の天気1", "Route"), ("仙台の天気", "Weather")]


def test_votes_that_came_since_the_export_are_no_conflict_and_no_voter_appears(load, sheet, annotator):
    project = load([utterance(), utterance("u2", "仙台", intent="Weather", slots=[span(0, 2)])])
    worker = annotator(project, "w")
    work = worker.work()
    worker.answer(work, {"intent": "Weather", "slots": []})
    report = sheet(
        lambda rows: rows[0].update(text="札幌の天気は"),
        meanwhile=lambda: worker.answer(work, {"intent": "Weather", "slots": [span(0, 2)]}),
    )
    assert (report["updated"], report["conflicts"], project.members.count()) == (1, [], 1)
    assert Answer.objects.last().value["slots"] == [span(0, 2)]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_ranking_sheet_comes_back(load, export, sheet, suffix):
    load([context(key, [{"votes": votes("OOT")}, {"votes": votes("XXT")}]) for key in ("c1", "c2")])
    before = export()

    def edit(rows):
        rows[1] |= {"candidate": "直した返事", "context": "user: 直した話題"}
        rows[4]["correct"] = "TRUE"
        rows.insert(0, {"id": "c1", "context": rows[0]["context"], "candidate": "足した返事"})
        for row in rows[1:]:
            row["score"] = f"{float(row['score']):.15g}"

    assert sheet(edit, suffix)["updated"] == 1
    edited, same = export()
    first, second, third = edited["candidates"]
    assert edited["context"][0]["text"] == "直した話題"
    assert first == before[0]["candidates"][0] | {"text": "直した返事"}
    assert (second["correct"], second["final"], second["votes"]) == (True, True, votes("XXT"))
    assert (third, same) == ({"id": "r2", "text": "足した返事"}, before[1])


@pytest.mark.parametrize(
    ("suffix", "resave"),
    [
        ("csv", lambda cell: f"{float(cell):.10g}"),
        ("csv", lambda cell: f"{float(cell):.10g}".replace(".", ",")),
        ("xlsx", lambda cell: cell),
        ("xlsx", lambda cell: str(cell).replace("-", "−")),
    ],
    ids=["as shown", "decimal comma", "as it is", "minus sign"],
)
def test_numbers_that_a_spreadsheet_spells_its_own_way_are_no_edits(load, export, sheet, suffix, resave):
    graded = ["OOXX", "XXT", "O" * 8 + "X" * 3]  # 0.0, −8.333… and 4.54545454545…
    candidates = [{"votes": votes(each, "abcdefghijk"), "system_score": 0.0} for each in graded]
    load([context("c1", candidates)])
    before = export()

    def edit(rows):
        for row in rows:
            row |= {name: resave(row[name]) for name in ("score", "system_score")}

    assert (sheet(edit, suffix)["updated"], export()) == (0, before)


@pytest.mark.parametrize(
    ("stored", "saved", "after"),
    [(1 / 81, "0.012345679", 1 / 81), (1 / 81000, "1.23457E-05", 1 / 81000), (1 / 81, "0.0123", 0.0123)],
)
def test_a_small_score_that_was_saved_as_shown_keeps_its_digits(load, export, sheet, stored, saved, after):
    load([context("c1", [{"system_score": stored}])])
    report = sheet(lambda rows: rows[0].update(system_score=saved))
    assert (report["updated"], export()[0]["candidates"][0]["system_score"]) == (stored != after, after)


def test_letters_that_were_taken_apart_are_no_edit_but_putting_them_together_is(load, export, sheet):
    apart = unicodedata.normalize("NFD", "ガイド")
    load([VOTED | {"text": "明日、札幌で"}, utterance("u2", apart)])
    before = export()

    def edit(rows):
        for row in rows:
            form = "NFC" if row["id"] == "u2" else "NFD"
            row |= {name: unicodedata.normalize(form, row[name] or "") for name in ("text", "slots")}

    assert sheet(edit, "xlsx")["updated"] == 1
    assert export() == [before[0], before[1] | {"text": "ガイド"}]


def test_the_preview_shows_what_will_change(load, annotator, export, tmp_path):
    researcher = annotator(load([VOTED, FINAL]), "r", "researcher")
    before = export()
    (tmp_path / "a.csv").write_text("id,text,intent\nu1,明日、札幌の天気,\nu2,,Route\n")
    with (tmp_path / "a.csv").open("rb") as file:
        shown = researcher.client.post("/api/v1/projects/p/imports/preview/", {"files": file, "update": True})
    assert shown.status_code == 200, shown.json()
    assert [tuple(each.values()) for each in shown.json()["differences"]] == [
        ("u1", "Text", "明日、札幌の天期", "明日、札幌の天気"),
        ("u2", "Intent", "Weather", "Route"),
    ]
    assert export() == before


def test_an_id_that_a_spreadsheet_rewrote_makes_no_new_item(load, export, sheet):
    load([utterance("007"), utterance("3-12", "仙台")])
    assert sheet(lambda rows: rows[0].update(id="7", intent="Route"))["added"] == 0
    with pytest.raises(CommandError, match=r"line 3.*rewritten the id"):
        sheet(lambda rows: rows[1].update(id="3月12日"))
    assert [(each["id"], each.get("intent")) for each in export()] == [("007", "Route"), ("3-12", None)]


def test_an_edited_label_beside_votes_that_is_not_taken_is_named(load, export):
    answers = [{"annotator": name, "intent": name} for name in "abc"]
    load([utterance(annotations=answers), VOTED | {"id": "u2"}])
    load([context(candidates=[{"votes": votes("OOT")}, {"score": 1, "correct": True}])], slug="r")
    (disputed, agreed), [graded] = export(), export(slug="r")
    assert not load([graded], "--update", slug="r").report["notes"]
    graded["candidates"][0] |= {"score": -3, "correct": False}
    reports = [
        load([disputed | {"intent": "a"}, agreed | {"intent": "Route"}], "--update").report,
        load([graded], "--update", slug="r").report,
    ]
    assert [list(each["notes"].values()) for each in reports] == [[["Route"], ["u1"]], [["c1"]]]


def test_a_misspelt_label_and_an_edited_vote_are_named_and_an_added_row_settles_a_dispute(
    load, export, sheet
):
    disputed = [{"annotator": name, "intent": name} for name in "abc"]
    load([VOTED, FINAL, utterance("u3", annotations=disputed)])

    def edit(rows):
        rows[1]["intent"], rows[4]["intent"] = "a", "Wether"
        rows.append({"id": "u3", "intent": "weather"})

    notes = {sentence.split()[1]: names for sentence, names in sheet(edit)["notes"].items()}
    assert (notes["vote"], notes["that"]) == (["u1"], ["Wether"])
    assert [each["intent"] for each in export()] == ["Weather", "Wether", "Weather"]


@pytest.mark.parametrize(("row", "column"), [(0, "intent"), (0, "text"), (4, "intent")])
def test_an_edited_sheet_without_update_changes_nothing_and_says_so(load, export, sheet, row, column):
    load([VOTED, FINAL])
    before = export()
    try:
        said = sheet(lambda rows: rows[row].update({column: "Route"}), options=[])["notes"]
    except CommandError as refusal:
        said = refusal
    assert "--update" in str(said)
    assert export() == before
    assert "--update" not in str(sheet(lambda rows: None, options=[]))
