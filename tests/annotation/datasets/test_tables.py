"""Tables as people save them."""

import io
import json
import shutil
import zipfile

import openpyxl
import pytest
from django.core.management import CommandError, call_command
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from annotation.files.sheets import write_csv, write_xlsx
from annotation.projects.kinds import all_kinds
from tests.samples import HOSTILE, span, utterance, votes


@pytest.fixture
def table(command, export, tmp_path):
    """Import a table, and give its records. `table.said` is the report."""

    def run(data, *options, name="a.csv"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        run.said = command("import", "p", tmp_path / name, "--split", "dev", *options)
        return export()

    return run


CLEAN = "id,text,intent,slots\nu1,髙橋さん①へ,Call,name=髙橋\n"


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("cp932", "utf-8-sig", "utf-16")),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ", "),
        "発話\n作成: 研究室\n\nＩＤ,発話文,意図（必須）,スロット\n,,,\n"
        "u1,髙橋さん①へ,Call,[髙橋](name)さん①へ\n",
        'Slots\tINTENT\tText \tId\n[[0, 2, "name"]]\tCall \t髙橋さん①へ\tu1\n',
        "一\n二\n三\n四\n五\n" + CLEAN.replace(",", ";"),
        CLEAN + CLEAN,
        f"```csv\n{CLEAN}```\n",
        b"".join(write_xlsx([["一覧"], [], *(line.split(",") for line in CLEAN.split())])),
    ],
    ids=range(11),
)
def test_case_11_a_table_gives_the_same_however_it_was_saved(table, data):
    label = {"intent": "Call", "slots": [span(0, 2, "name")]}
    assert table(data, name="no-suffix") == [utterance("u1", "髙橋さん①へ", split="dev", **label)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("café au lait", "cp1252"),
        *((text, "cp932") for text in ("雨", "アイス", "ﾃﾞﾝﾜｦ ｶｹﾙ", "iPhoneを買う")),
        ("明日の天気", "euc_jp"),
    ],
)
def test_a_short_file_is_read_in_its_encoding(table, text, encoding):
    assert table(f"text\n{text}\n".encode(encoding))[0]["text"] == text


def test_a_workbook_with_shared_texts_and_readings_as_excel_saves_it(table):
    texts = ["text", "東京</t><rPh sb='0' eb='2'><t>トウキョウ</t></rPh><t>", "_x005F_x0041_"]
    shared = "".join(f"<si><t>{text}</t></si>" for text in texts).replace("<t></t>", "")
    plain, saved = zipfile.ZipFile(io.BytesIO(b"".join(write_xlsx([[0], [2], [1]])))), io.BytesIO()
    with zipfile.ZipFile(saved, "w") as book:
        book.writestr("xl/sharedStrings.xml", f'<sst xmlns="{SHEET_MAIN_NS}">{shared}</sst>')
        listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
        for name in plain.namelist():
            book.writestr(
                name, plain.read(name).decode().replace('t="n"', 't="s"').replace("</Types>", listed)
            )
    assert [record["text"] for record in table(saved.getvalue(), name="a.xlsx")] == ["_x0041_", "東京"]


def test_a_kind_that_was_guessed_is_said(db, tmp_path):
    (tmp_path / "a.csv").write_text("speaker,text,intent\nuser,雨,A\nsystem,傘,B\n")
    call_command("import", "p", tmp_path / "a.csv", stdout=io.StringIO(), stderr=(said := io.StringIO()))
    assert "Read as log, so “p” is a new ranking project" in said.getvalue()


@pytest.mark.parametrize(
    ("start", "run", "cause"),
    [
        ("", "[", "No column is recognised"),
        ("text,slots\nあ,a", " ", "Write the slots as"),
        ("context,candidate,score\nあ,い,", "1", "is not a number"),
    ],
)
def test_a_long_run_of_one_character_is_refused_without_backtracking(table, start, run, cause):
    with pytest.raises(CommandError, match=cause):
        table(f"{start}{run * 300_000}x")


def test_a_row_without_text_is_named_as_such(table):
    with pytest.raises(CommandError, match="line 3: text: The text is empty"):
        table("text,slots\n上野へ,to=上野\n,to=渋谷\n")


def test_a_stray_space_does_not_part_the_votes_on_a_candidate(table):
    [record] = table("context,candidate,annotator,grade\n雨,傘,a,○\n雨 ,傘,b,△\n雨,傘\u3000,c,×\n")
    assert record["candidates"][0]["votes"] == [
        {"annotator": name, "label": label} for name, label in zip("abc", "OTX", strict=True)
    ]


def test_a_stray_space_does_not_part_the_answers_on_an_utterance(table):
    [record] = table("text,annotator,intent\n雨,a,A\n雨 ,b,B\n")
    assert len(record["annotations"]) == 2


def test_an_empty_slots_cell_is_not_labelled_and_none_is_no_slots(table):
    records = table("text,intent,slots,memo\nあ,A,,後で\nい,A,なし,\nう,,,\n")
    assert [record.get("slots") for record in records] == [None, [], None]
    assert records[0]["meta"] == {"memo": "後で"}
    assert "for no slots): 1." in table.said and "kept under “meta”: 1." in table.said


def test_columns_can_be_named_by_heading_or_by_number(table):
    assert table("a,b\nやあ,Greet\n", "--column", "A=text", "--column", "b=intent")[0]["intent"] == "Greet"
    assert (
        table("Bye,またね\n", "--no-header", "--column", "#2=text", "--column", "#1=intent")[1]["text"]
        == "またね"
    )


def test_an_utterances_annotators_may_stand_anywhere(table):
    [first, _] = table("text,annotator,intent\nあ,a,A\nい,a,B\nあ,b,A\n")
    assert first["annotations"] == [{"annotator": name, "intent": "A"} for name in "ab"]


@pytest.mark.parametrize(
    "text",
    [
        "文脈,応答候補,a,b,c\n雨だ,傘は？,〇,◯,▲\n,知らない,✕,☓,ｘ\n",
        "context,candidate,annotator,grade\n"
        + "".join(
            f"雨だ,傘は？,{name},{good}\n雨だ,知らない,{name},×\n"
            for name, good in zip("abc", "o○△", strict=True)
        ),
    ],
    ids=["a column each", "a row each"],
)
def test_grades_are_read_in_every_spelling_and_both_layouts(table, text):
    [record] = table(text)
    assert [(each["text"], each["votes"]) for each in record["candidates"]] == [
        ("傘は？", votes("OOT")),
        ("知らない", votes("XXX")),
    ]


def test_a_context_names_its_speakers_and_candidates_may_have_a_column_each(table):
    [record] = table('context,候補1,候補2\n"システム：やあ\nU: 12:30 だよ",はい,いいえ\n')
    assert record["context"] == [
        {"speaker": "system", "text": "やあ"},
        {"speaker": "user", "text": "12:30 だよ"},
    ]
    assert [each["text"] for each in record["candidates"]] == ["はい", "いいえ"]


def test_a_score_may_have_commas_for_thousands_beside_a_point(table):
    [record] = table('context,candidate,system_score\n雨,傘,"1,234.5"\n')
    assert record["candidates"][0]["system_score"] == 1234.5


def test_votes_with_an_empty_annotator_cell_are_on_one_candidate(table):
    [record] = table("context,candidate,annotator,grade\n雨,傘,,○\n雨,傘,,△\n雨,傘,a,×\n")
    [candidate] = record["candidates"]
    assert {vote["annotator"]: vote["label"] for vote in candidate["votes"]} == {
        "imported": "O",
        "imported-2": "T",
        "a": "X",
    }


def test_a_remark_on_each_candidate_is_kept(table):
    assert table("context,candidate,memo\n雨,傘,良い\n雨,猫,変\n")[0]["meta"] == {"memo": ["良い", "変"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\nやあ,Greet\n", "line 1: No column is recognised as .* among: a, b. .*--column"),
        ("text,発話\nあ,い\n", "line 1: The columns “text” and “発話” could both be “text”"),
        ("text,intent\nはい,どうぞ,A\n", "line 2: This row has 3 cells, but the header has 2"),
        ("text,slots\n東京から東京,city=東京\n", "line 2: slots: “東京” occurs 2 times"),
        ("text,slots\n東京,[大阪](city)\n", "line 2: slots: Write the slots as"),
        ("text,意図\n東京,#N/A\n", "line 2: 意図: “#N/A” is a spreadsheet's error"),
        ("text,intent\n東京\0大阪,A\n", "line 2: text: The text has a NUL"),
        ("context,candidate,a\n雨,傘,○\n雨,猫,×\n雨,犬,◎\n", "line 4: a: “◎” is not one of ○, △, ×"),
        ("id,context,candidate\n1,雨,傘\n1,雪,猫\n", "line 3: context: This differs from line 2"),
        ('context,candidate,system_score\n雨,傘,"1,234"\n', "line 2: system_score: The comma"),
        (b"\xd0\xcf\x11\xe0\0\0", "old or password-protected"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(table, text, cause):
    with pytest.raises(CommandError, match=rf"a\.csv.*{cause}"):
        table(text)


def test_each_sheet_of_a_packed_workbook_is_read_or_named(command, export, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["表紙"])
    for title in ("一", "二"):
        sheet = book.create_sheet(title)
        sheet.append(["id", "text"])
        sheet.append([len(book.worksheets), title])
    (tmp_path / "in").mkdir()
    book.save(tmp_path / "in/a.xlsx")
    report = json.loads(
        command("import", "p", shutil.make_archive(tmp_path / "a", "zip", tmp_path / "in"), "--json")
    )
    assert [(record["id"], record["text"]) for record in export()] == [("2", "一"), ("3", "二")]
    assert report["passed_over"][0].endswith("a.xlsx/Sheet")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_case_10_markup_and_formulas_are_inert_and_come_back(load, command, export, tmp_path, suffix):
    load([utterance(text=HOSTILE, intent="=1+1", slots=[span(1, 4, "@x")])])
    command("export", "p", "--output", path := tmp_path / f"out.{suffix}")
    if suffix == "csv":
        assert ",'=1+1," in path.read_text()
    else:
        assert (openpyxl.load_workbook(path).active["C2"].data_type) == "s"
    command("import", "copy", path)
    assert export(slug="copy") == export()


LAYOUTS = {layout.name: layout for kind in all_kinds().values() for layout in kind.formats.LAYOUTS}


@pytest.mark.parametrize(("name", "count"), [("utterances", 4), ("candidates", 2), ("log", 3), ("pairs", 2)])
def test_each_example_table_is_recognised(table, name, count):
    assert len(table(b"".join(write_csv(LAYOUTS[name].example)))) == count
