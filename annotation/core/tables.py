"""A table as data, so that a page, a spreadsheet and a paper all get the same one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from unicodedata import east_asian_width

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # after \\ they would be its arguments
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"○": r"$\bigcirc$", "△": r"$\bigtriangleup$", "×": r"$\times$", "α": r"$\alpha$", "κ": r"$\kappa$"}
    | {"−": "$-$", "±": r"$\pm$", "→": r"$\rightarrow$", "·": r"$\cdot$", "—": "---"}
)
_SHRINKING = (
    r"\providecommand{\resizebox}[3]{#3}% With graphicx, a wide table shrinks to fit.",
    r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
)
_PAGE_WIDTH, _WIDEST_CELL = 130, 44  # in Latin letters
_PAGE_ROWS = 30
_MOST_FLOATS = 10  # LaTeX stops if many wait for a place


@dataclass(frozen=True)
class Cell:
    text: str = ""
    url: str = ""
    numbers: Mapping[str, float | None] = field(default_factory=dict)
    """For a spreadsheet: the unrounded figure under "", and its bounds or spread under their names."""
    note: str = ""
    order: str = ""
    """In a heading: `ascending` or `descending` if the rows are sorted by it."""
    badge: str = ""
    """On a page the text is a badge of this style, such as `done` or `failed`."""

    def __str__(self) -> str:
        return " ".join(f"{self.text} {self.note}".split())


Row = Sequence[Cell | str]


class Table:
    def __init__(self, name: str, title: str, columns: Row, rows: Sequence[Row]) -> None:
        self.name, self.title = name, title
        self.columns, *self.rows = (
            [Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in (columns, *rows)
        )
        self.is_number = [
            all(row[at].numbers or not row[at].text for row in self.rows) for at in range(len(self.columns))
        ]

    def sheet(self) -> Iterator[list[str | float | None]]:
        """One number to a cell, so a figure with an interval takes three columns."""
        parts = [
            (at, part)
            for at in range(len(self.columns))
            for part in dict.fromkeys(["", *(name for row in self.rows for name in row[at].numbers)])
        ]
        yield [f"{self.columns[at].text} {part}".strip() for at, part in parts]
        for row in self.rows:
            yield [
                row[at].numbers.get(part) if row[at].numbers or part else row[at].text for at, part in parts
            ]

    def text(self) -> str:
        """For a terminal."""
        lines = [[_printable(cell) for cell in row] for row in (self.columns, *self.rows)]
        widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
        padded = (
            "  ".join(text + " " * (width - _width(text)) for text, width in zip(line, widths, strict=True))
            for line in lines
        )
        return "".join(f"{line.rstrip()}\n" for line in (_printable(Cell(self.title)), *padded))

    def markdown(self) -> str:
        lines = [[_markdown(cell) for cell in row] for row in (self.columns, *self.rows)]
        lines.insert(1, ["--:" if is_number else ":--" for is_number in self.is_number])
        return f"**{_markdown(Cell(self.title))}**\n\n" + "".join(
            f"| {' | '.join(line)} |\n" for line in lines
        )

    def latex(self) -> str:
        """It needs no package. A float cannot break, so a table too large for a page comes in several."""
        widths = [
            max(_width(str(cell)) for cell in each) for each in zip(self.columns, *self.rows, strict=True)
        ]
        parts = [
            (columns, self.rows[start : start + _PAGE_ROWS])
            for columns in _abreast(widths)
            for start in range(0, len(self.rows) or 1, _PAGE_ROWS)
        ]
        lines = []
        for number, (columns, rows) in enumerate(parts, start=1):
            title = Cell(self.title, note=f"({number}/{len(parts)})" * (len(parts) > 1))
            head, *body = (
                " & ".join(_latex(row[at]) for at in columns) + r" \\" for row in (self.columns, *rows)
            )
            alignment = "".join(
                "r" if self.is_number[at] else "p{20em}" if widths[at] > _WIDEST_CELL else "l"
                for at in columns
            )
            lines += [
                *[r"\begin{table}", r"\centering", rf"\caption{{{_latex(title)}}}", *_SHRINKING],
                *[rf"\begin{{tabular}}{{{alignment}}}", r"\hline", head, r"\hline", *body, r"\hline"],
                *[r"\end{tabular}}", r"\end{table}"],
                *[r"\clearpage"] * (number % _MOST_FLOATS == 0),
            ]
        return "".join(f"{line}\n" for line in lines)


def _abreast(widths: Sequence[int]) -> list[list[int]]:
    """The columns of each part. All have the first, which names the rows."""
    parts, used = [[0]], 0
    for at, width in enumerate(min(each, _WIDEST_CELL) + 2 for each in widths[1:]):
        if used + width > _PAGE_WIDTH:
            parts.append([0])
            used = 0
        parts[-1].append(at + 1)
        used += width
    return parts


def _markdown(cell: Cell) -> str:
    return str(cell) if cell.numbers else re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", str(cell))


def _latex(cell: Cell) -> str:
    return _printable(cell).translate(_LATEX)


def _printable(cell: Cell) -> str:
    return re.sub(r"[\0-\x1f\x7f-\x9f]", "", str(cell))


def _width(text: str) -> int:
    return sum(1 + (east_asian_width(character) in "WF") for character in text)
