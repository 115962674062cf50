import pytest

from annotation.domain.codes import Holder, match, new_code

HOLDERS = {1: Holder("MB-2345-ABCD", "pid-1"), 2: Holder("MB-6789-EFGH", "pid-2")}


def findings(rows, fixed=""):
    return [(each.finding.value, each.holder, each.is_paid) for each in match(rows, HOLDERS, fixed)]


@pytest.mark.parametrize(
    "typed",
    ["MB-2345-ABCD", " mb2345abcd ", "ＭＢー２３４５ーＡＢＣＤ", "コード：MB-2345-ABCDです", "MB 2345 ABCD"],
)
def test_a_code_is_read_however_it_was_typed(typed):
    assert findings([["作業者名", "完了コード"], ["someone", typed], [""]]) == [
        ("heading", None, False),
        ("matched", 1, True),
        ("not_handed_in", 2, True),
    ]


def test_a_new_code_is_one_that_matching_finds():
    code = new_code()
    assert match([[code]], {1: Holder(code, "")})[0].finding == "matched"


def test_unknown_and_reused_codes_are_marked_and_no_one_is_paid_twice():
    rows = [["MB-2345-ABCD"], ["MB-2345-ABCD"], ["MB-9999-9999"], ["forgot it"], ["MB-6789-EFGH"]]
    assert findings(rows) == [
        ("reused", 1, True),
        ("reused", 1, False),
        ("unknown", None, False),
        ("unknown", None, False),
        ("matched", 2, True),
    ]


def test_a_borrowed_code_pays_its_owner_whichever_row_comes_first():
    rows = [["pid-2", "MB-2345-ABCD"], ["pid-1", "MB-2345-ABCD"]]
    assert findings(rows) == [("reused", 1, False), ("reused", 1, True), ("not_handed_in", 2, True)]


def test_a_fixed_code_is_matched_by_the_platforms_id():
    rows = [["Participant id", "Completion code"], ["pid-1", "C0DE"], ["pid-2", "C0DEX"], ["pid-3", "c0de"]]
    assert findings(rows, "C0DE") == [
        ("heading", None, False),
        ("matched", 1, True),
        ("unknown", None, False),
        ("unattributed", None, False),
        ("not_handed_in", 2, True),
    ]


def test_a_rows_number_is_not_taken_for_an_id():
    holders = {1: Holder("a", "2"), 2: Holder("b", "5f3a")}
    assert match([["2", "5f3a", "FIX"]], holders, "FIX")[0].holder == 2
