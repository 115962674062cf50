from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from annotation.core.tables import Cell, Table
from tests.samples import HOSTILE

FIGURE = Cell("50.0%", "/examples", {"": 0.5, "low": 0.25, "high": 0.75}, "[25.0, 75.0]")


def table(*names):
    return Table("t", "R&D", ["Slot", "F1"], [[name, FIGURE] for name in names])


def test_a_sheet_has_one_number_to_a_cell():
    assert list(table("city").sheet()) == [["Slot", "F1", "F1 low", "F1 high"], ["city", 0.5, 0.25, 0.75]]


def test_markdown_shows_every_name_as_it_is():
    names = [HOSTILE, "a|b", "*x* _y_ `z`", "[a](b)", "back\\|slash", "&amp;", "~~x~~"]
    page = BeautifulSoup(
        MarkdownIt("js-default", {"html": True}).render(table(*names).markdown()), "html.parser"
    )
    rows = [[cell.text for cell in row("td")] for row in page.tbody("tr")]
    assert rows == [[name, "50.0% [25.0, 75.0]"] for name in names]


def test_latex_runs_no_command_of_a_users():
    lines = table("\\input{/x}", "[a]_b & 100%\n\n#1 ^^5c~$").latex().splitlines()
    assert lines[2] == r"\caption{R\&D}"
    assert lines[9:11] == [
        r"\textbackslash{}input\{/x\} & 50.0\% {[}25.0, 75.0{]} \\",
        r"{[}a{]}\_b \& 100\% \#1 \textasciicircum{}\textasciicircum{}5c\textasciitilde{}\$"
        r" & 50.0\% {[}25.0, 75.0{]} \\",
    ]


def test_a_table_too_large_for_a_page_comes_in_parts_that_hold_every_cell_once():
    names = [f"天気を尋ねる{at}" for at in range(40)]
    rows = [[name, *(f"{row}-{column}" for column in range(40))] for row, name in enumerate(names)]
    parts = Table("t", "T", ["", *names], rows).latex().split(r"\begin{table}")[1:]
    found = []
    for number, part in enumerate(parts, start=1):
        head, *body = (line.removesuffix(r" \\").split(" & ") for line in part.splitlines() if " & " in line)
        assert f"T ({number}/{len(parts)})" in part and len(body) <= 30 and len(head) <= 10
        found += [(row[0], *pair) for row in body for pair in zip(head[1:], row[1:], strict=True)]
    assert sorted(found) == sorted(
        (row[0], *pair) for row in rows for pair in zip(names, row[1:], strict=True)
    )


def test_a_terminal_gets_aligned_columns_and_no_escape_codes():
    assert table("都市", "\x1b[2J").text().splitlines()[2:] == [
        "都市  50.0% [25.0, 75.0]",
        "[2J   50.0% [25.0, 75.0]",
    ]
