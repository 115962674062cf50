"""What a reader asks where a file can be read in several ways."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.text import normalise


@dataclass(frozen=True)
class Question:
    """A format lists its own in `QUESTIONS`. The commands, the preview and the API then take each."""

    name: str
    """`intent_tag` is `--intent-tag` to a command."""
    label: str
    choices: Mapping[str, str] = field(default_factory=dict)
    """Those that any file has, with their captions. A reader adds what it finds in the file."""
    many: bool = False
    is_typed: bool = False
    """Whether the answer is any text, and no choice."""

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


class Asked(NamedTuple):
    """A question as it stands for some files."""

    found: dict[str, str]
    """The choices that come from the files, with their captions."""
    default: list[str]


class Unanswered(Problem):
    """It holds the choices, since they may come from further down than the preview reads."""

    def __init__(self, why: Problem, question: Question, asked: Asked) -> None:
        super().__init__(why.template, **why.values)
        self.at(file=why.file, line=why.line, field=why.field)
        self.asked = {question.name: asked}
        self.advice = Problem(
            _("Choose in the preview, or with {option} and one of: {choices}."),
            option=question.flag,
            choices=", ".join([*question.choices, *asked.found])[:300],
        )
        if question.is_typed:
            self.advice = Problem(
                _("Type it in the preview, or give it with {option}."), option=question.flag
            )


def as_offered(value: str, offered: list[str]) -> str | None:
    """The choice that someone meant, who may have typed it in another case or width."""
    alike = (choice for choice in offered if normalise(choice) == normalise(value))
    return value if value in offered else next(alike, None)
