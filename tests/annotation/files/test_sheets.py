import csv
import gzip
import io
from collections import Counter

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.core.problems import Problem
from annotation.files import workbook_writing
from annotation.files.sheets import read_rows, write_csv, write_xlsx
from annotation.files.sources import Source
from annotation.files.stamps import cell_hash, opening
from ranking.formats import WRITERS


@pytest.fixture
def rows_of(tmp_path):
    def read(data, name="a.csv"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return list(read_rows(Source.at(tmp_path / name)))

    return read


TABLE = '名前,ひとこと\r\n髙橋さん①,"はい, どうぞ"\r\n'


@pytest.mark.parametrize(
    "data",
    [
        *(TABLE.encode(encoding) for encoding in ("cp932", "utf-8-sig", "utf-16")),
        ("\ufeff" + TABLE).encode("utf-16be"),
        gzip.compress(TABLE.encode()),
        TABLE.replace("\r\n", "\r"),
        "名前;ひとこと\n髙橋さん①;はい, どうぞ",
        "sep=|\n名前|ひとこと\n髙橋さん①|はい, どうぞ",
        "名前\tひとこと\t\n\t\t\n\n髙橋さん①\tはい, どうぞ\t\n",
    ],
    ids=range(9),
)
def test_case_11_a_table_reads_the_same_however_it_was_saved(rows_of, data):
    assert [row.cells for row in rows_of(data)] == [["名前", "ひとこと"], ["髙橋さん①", "はい, どうぞ"]]


def test_a_row_has_the_line_on_which_it_begins(rows_of):
    assert rows_of('a,b\n\n"c\r\nd",e\nf,g') == [(1, ["a", "b"]), (3, ["c\r\nd", "e"]), (5, ["f", "g"])]


def test_a_tsv_from_a_script_keeps_its_quotation_marks(rows_of):
    assert rows_of('a\tb\n"c" d\te\n')[1].cells == ['"c" d', "e"]


def test_an_open_quotation_mark_is_named_by_its_line(rows_of):
    with pytest.raises(Problem, match=r"a\.csv line 2: A quotation mark"):
        rows_of('a,b\n"c,d\ne,f\n')


def test_case_10_a_formula_is_inert():
    assert b"".join(write_csv([["=1+1", "＠a", -1, "a=b"]])).decode() == "\ufeff'=1+1,'＠a,-1,a=b\r\n"
    [row] = openpyxl.load_workbook(io.BytesIO(b"".join(write_xlsx([["=1+1", "007", 7]])))).active
    assert [(cell.value, cell.data_type) for cell in row] == [("=1+1", "s"), ("007", "s"), (7, "n")]


@pytest.mark.parametrize("delimiter", ",\t")
def test_cells_are_quoted_as_the_standard_library_does_it(delimiter):
    row, expected = ["a,b", "a\tb", 'a"b', "a\rb", "a\nb", " a ", "", None, 1.5], io.StringIO()
    csv.writer(expected, delimiter=delimiter).writerow(row)
    assert b"".join(write_csv([row], delimiter)).decode("utf-8-sig") == expected.getvalue()


def test_a_row_keeps_nothing_of_the_candidate_above():
    vote = {"annotator": "a", "label": "X", "reason": "rude"}
    full = {
        "id": "r0",
        "text": "x",
        "used": True,
        "system": "s",
        "votes": [vote, {"annotator": "b", "label": "O"}],
    }
    record = {"context": [{"speaker": "user", "text": "雨"}], "candidates": [full, {"id": "r1", "text": "y"}]}
    written = b"".join(WRITERS["csv"].write([record | {"id": "c"}], Counter())).decode("utf-8-sig")
    rows = [[cell for cell in row if cell] for row in csv.reader(io.StringIO(written))]
    assert [row[2:] for row in rows[1:]] == [
        ["r0", "x", "a", "×", "true", "s", "rude"],
        ["r0", "x", "b", "○", "true", "s"],
        ["r1", "y"],
    ]


CELL = st.lists(st.sampled_from([*"'=-\"\t\r\n ,;\x0b🍣", "_x000D_", "_x0041", "#N/A"]), max_size=4).map(
    "".join
)


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
@settings(max_examples=40)
@given(cells=st.lists(CELL, min_size=1, max_size=4))
def test_what_is_written_is_read_again(rows_of, write, cells):
    table = [["a", "b", "c"], *([cell, cell + "あ" + cell, "z"] for cell in cells)]
    assert [row.cells for row in rows_of(b"".join(write(table)))] == table


def test_a_wide_workbook_opens_in_another_reader():
    row = [" <a> & b ", None, "", True, 1, 1.5, *[None] * 21, "-1", "end\n"]
    [read] = openpyxl.load_workbook(io.BytesIO(b"".join(write_xlsx([row])))).active
    assert [repr(cell.value) for cell in read] == [repr(None if value == "" else value) for value in row]
    assert [cell.coordinate for cell in read if cell.quotePrefix] == ["AB1"]


@pytest.mark.parametrize("limit", ["MAX_CELL", "MAX_ROWS", "MAX_BYTES"])
def test_more_than_a_workbook_holds_is_refused(monkeypatch, limit):
    monkeypatch.setattr(workbook_writing, limit, 1)
    with pytest.raises(Problem, match="Choose CSV"):
        list(write_xlsx([["first"], ["second"]]))


def test_a_rows_check_stays_as_in_the_sheets_that_people_hold():
    cells = {"text": "雨\r\nだ", "intent": None, "slots": "", "score": 2.0, "final": "TRUE"}
    check = opening("0123456789abc") + "".join(map(cell_hash, cells, cells.values()))
    assert check == "r0123456789-uurua4xvagns2ql4ta"
