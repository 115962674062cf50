"""A person's decisions on final labels, recorded so that they can be undone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from annotation.accounts.models import User
from annotation.changes.models import Change
from annotation.core.batches import batched
from annotation.core.problems import gettext_noop as _
from annotation.corrections.copies import decide_copies, undecide_copies
from annotation.corrections.recording import Correction, correcting
from annotation.jobs.declaring import NoPayload
from annotation.kinds.records import Answer
from annotation.projects.models import Item, Member
from annotation.quality import reviewing


class Deciding(Correction[NoPayload]):
    name, caption = "decide", _("Setting a final label")


class TakingBack(Correction[NoPayload]):
    name, caption = "withdraw-decision", _("Taking a decision back")


def decide(item: Item, reviewer: Member, answer: Answer) -> Change | None:
    """Make an answer, in its stored form, the item's final label. None if it was that already."""
    return decide_each([(item, answer)], reviewer)


def decide_each(
    answers: Sequence[tuple[Item, Answer]],
    reviewer: Member,
    operation: type[Correction] = Deciding,
    detail: str = "",
) -> Change | None:
    """As one change, in one transaction: for as many items as a person can look at."""
    with correcting(reviewer.project, operation, reviewer.user, detail) as correction:
        for batch in batched(answers):
            for item, answer in batch:
                decide_copies(correction, item, reviewer, answer)
            with _watching(correction, [item.pk for item, _answer in batch]):
                for item, answer in batch:
                    reviewing.decide(item, reviewer, answer)
    return correction.change if correction.change.pk else None


def withdraw(item: Item, by: User | None) -> None:
    """Let the votes or the imported label count again."""
    with correcting(item.project, TakingBack, by) as correction:
        item.project.lock(item)
        undecide_copies(correction, item, Deciding.name)
        with _watching(correction, [item.pk]):
            reviewing.withdraw(item)


@contextmanager
def _watching(correction: Correction, pks: list[int]) -> Iterator[None]:
    with correction.watching(pks, ["final", "needs_answers", "flags"]):
        yield
