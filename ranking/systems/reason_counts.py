"""How often each reason was given for each system, and how far people agree on them."""

from collections import Counter, defaultdict
from typing import TypedDict

from django.utils.translation import gettext as _

from annotation.core.tables import Cell, Table
from annotation.projects.models import Project
from annotation.quality.verdicts import gather_all
from annotation.stats.agreement import Coincidences
from annotation.work.models import Answer
from ranking.domain.rules import CIRCLE
from ranking.domain.scores import ballots, reasons_of
from ranking.domain.systems import twins
from ranking.systems.reasons import names_of


class ReasonCount(TypedDict):
    id: str
    name: str
    votes: int
    by_system: dict[str, int]
    alpha: float | None


class SystemCount(TypedDict):
    name: str
    with_reason: int
    without_reason: int


class Counts(TypedDict):
    reasons: list[ReasonCount]
    systems: list[SystemCount]
    compared: int
    alpha_nominal: float | None
    fleiss_kappa: float | None


def count_reasons(project: Project) -> Counts:
    """A vote counts for each system that wrote the reply, but once in the totals and in agreement."""
    totals, bare, compared, agreement = Counter[str](), Counter[str](), 0, Coincidences()
    by_system: dict[str, Counter[str]] = defaultdict(Counter)
    counted = set[tuple[int, int, str]]()  # copies share their votes
    has_any = Answer.objects.counted().filter(assignment__project=project, value__has_key="reasons").exists()
    for item, judgments in gather_all(project, project.items.all()) if has_any else ():
        votes, reasons, first = ballots(judgments), reasons_of(judgments), twins(judgments.content)
        for at, candidate in enumerate(judgments.content["candidates"]):
            key = candidate["id"]
            given = Counter(reasons[key].values())
            reply = item.copy_of_id or item.pk, at, (system := candidate.get("system", ""))
            if system and reply not in counted:
                counted.add(reply)
                by_system[system] += given
                bare[system] += sum(grade != CIRCLE for grade in votes[key].values()) - given.total()
            if item.copy_of_id or first[key] != key:
                continue
            totals += given
            if given.total() > 1:
                compared += 1
                for reason in given.elements():
                    agreement.add_voice(reason, given, 1 / (given.total() - 1))
    figures, systems = agreement.figures(), sorted(by_system)
    names = names_of(project, sorted(totals))
    return {
        "reasons": [
            {
                "id": key,
                "name": names[key],
                "votes": totals[key],
                "by_system": {system: by_system[system][key] for system in systems},
                "alpha": figures["labels"].get(key),
            }
            for key in sorted(filter(totals.get, names), key=lambda key: -totals[key])
        ],
        "systems": [
            {"name": name, "with_reason": by_system[name].total(), "without_reason": bare[name]}
            for name in systems
        ],
        "compared": compared,
        "alpha_nominal": figures["alpha_nominal"],
        "fleiss_kappa": figures["fleiss_kappa"],
    }


def as_table(counts: Counts) -> Table:
    systems, total = counts["systems"], sum(each["votes"] for each in counts["reasons"])
    rows: list[list[Cell | str]] = [
        [
            each["name"],
            *(_share(each["by_system"][system["name"]], system["with_reason"]) for system in systems),
            _share(each["votes"], total),
            _alpha(each["alpha"]),
        ]
        for each in counts["reasons"]
    ]
    totals = [*(system["with_reason"] for system in systems), total]
    rows.append([_("All reasons"), *map(_count, totals), _alpha(counts["alpha_nominal"])])
    if systems:
        rows.append(
            [_("△ or × without a reason"), *(_count(each["without_reason"]) for each in systems), "", ""]
        )
    columns = [_("Reason"), *(system["name"] for system in systems), _("All"), "α"]
    return Table("reasons", _("Reasons for △ and ×"), columns, rows)


def _count(number: int) -> Cell:
    return Cell(f"{number:,}", numbers={"": number})


def _share(number: int, total: int) -> Cell:
    share = number / total if total else None
    return Cell(f"{number:,}", numbers={"": number, "share": share}, note=f"({share:.0%})" if share else "")


def _alpha(value: float | None) -> Cell:
    return Cell("—" if value is None else f"{value:.2f}".replace("-", "−"), numbers={"": value})
