"""From a pilot's votes to the size of a study that tells two systems apart."""

from math import ceil
from typing import NamedTuple, TypedDict

from annotation.stats.means import FEW_DIALOGUES, t_quantile
from annotation.stats.significance import TAIL


class Pilot(NamedTuple):
    """What the votes so far say of the difference between two systems."""

    dialogues: int
    contexts: int
    replies: int
    votes_per_reply: float
    variance: float
    noise: float
    """What the variance would gain if each reply had only one of its votes."""
    freedom: float


class Design(TypedDict):
    votes_per_reply: float
    dialogues: int
    contexts: int
    votes: int
    """On the two systems' replies."""
    answers: int
    """One person's grades for one context, which is what is paid for."""
    cost: float | None


def designs(pilot: Pilot, difference: float, power: float, pairs: int, pay: float | None) -> list[Design]:
    """With one vote a reply, and with as many as in the pilot if it had more."""

    def design(variance: float, votes: float) -> Design:
        dialogues = dialogues_needed(variance * pilot.dialogues, pilot.freedom, difference, power, pairs)
        contexts, replies = (
            -(-dialogues * each // pilot.dialogues) for each in (pilot.contexts, pilot.replies)
        )
        answers = ceil(round(contexts * votes, 6))
        return {
            "votes_per_reply": votes,
            "dialogues": dialogues,
            "contexts": contexts,
            "votes": ceil(round(replies * votes, 6)),
            "answers": answers,
            "cost": None if pay is None else round(answers * pay, 2),
        }

    found = [design(pilot.variance + pilot.noise, 1)]
    if pilot.votes_per_reply > 1:
        found.append(design(pilot.variance, pilot.votes_per_reply))
    return found


def dialogues_needed(variance: float, freedom: float, difference: float, power: float, pairs: int) -> int:
    """For a test at 5% that is corrected for so many pairs. `variance` is that of one dialogue.

    A pilot's variance is itself uncertain, so the power is the one to expect over all that it may truly be
    (Julious and Owen 2006). A small pilot therefore asks for somewhat more.
    """
    from scipy.special import nctdtrit  # slow to import, and most commands never get here

    def needed(dialogues: int) -> int:
        bar = t_quantile(dialogues - 1, 1 - TAIL / pairs)
        return ceil(variance * (float(nctdtrit(freedom, bar, power)) / difference) ** 2)

    dialogues = max(FEW_DIALOGUES, needed(10**9))
    while needed(dialogues) > dialogues:  # few dialogues set the bar higher
        dialogues += 1 + dialogues // 1000
    return dialogues
