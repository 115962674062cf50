"""Telling an edit from an answer that was made without knowing of a newer one."""

from typing import TypedDict

from annotation.core.problems import Problem, gettext_noop
from annotation.kinds.records import Answer
from annotation.work.models import Assignment


class SavedAnswer(TypedDict):
    answer: Answer | None
    """The latest, as its screen sent it."""
    revision: int
    """How many its annotator sent. A label's renaming adds none."""


class Stale(Problem):
    """It carries the `answer` that is saved and its `revision`, so that the sender can choose."""

    def __init__(self, saved: SavedAnswer) -> None:
        super().__init__(gettext_noop("Another answer was saved meanwhile, so this one was not."))
        self.saved = saved


def saved_answer(own: Assignment) -> SavedAnswer:
    assert own.layout is not None
    answers = list(own.answers.all())
    return {
        "answer": own.project.kind.present_answer(own.layout, answers[-1].value) if answers else None,
        "revision": sum(answer.request_id is not None for answer in answers),
    }
