"""A project's list of reasons. A vote stores a reason's id, so the list can be edited at any time."""

from collections.abc import Sequence
from itertools import count
from typing import NotRequired, TypedDict

from django.utils.translation import gettext

from annotation.accounts.models import User
from annotation.changes.starting import changing
from annotation.core.problems import Problem, located
from annotation.core.text import check_characters, normalise
from annotation.projects.models import Project
from annotation.quality.reconfiguring import save_settings
from ranking.domain.records import MAX_REASON
from ranking.domain.types import Reason
from ranking.systems.error_types import ERROR_TYPES
from ranking.systems.models import ReasonList

MOST_OFFERED = 25
"""The screen has a key for each."""
MAX_DESCRIPTION = 300


class Wanted(TypedDict):
    id: NotRequired[str]
    name: NotRequired[str]
    description: NotRequired[str]


def _usual(key: str) -> Reason:
    """An error type in the reader's language. Any other id, such as an imported one, is its own name."""
    name, description = map(gettext, ERROR_TYPES[key]) if key in ERROR_TYPES else (key, "")
    return {"id": key, "name": name, "description": description, "is_offered": True}


def usual_name(key: str) -> str:
    return _usual(key)["name"]


def error_types() -> list[Reason]:
    return list(map(_usual, ERROR_TYPES))


def stored(project: Project) -> list[Reason]:
    """With only the fields that differ from the usual ones, so that the others follow the language."""
    entries = ReasonList.objects.filter(project=project).values_list("entries", flat=True).first()
    return [{"id": key} for key in ERROR_TYPES] if entries is None else entries  # type: ignore[typeddict-item]


def all_reasons(project: Project) -> list[Reason]:
    return [_usual(each["id"]) | each for each in stored(project)]


def offered(project: Project) -> list[Reason]:
    return [each for each in all_reasons(project) if each["is_offered"]]


def names_of(project: Project, used: Sequence[str] = ()) -> dict[str, str]:
    """By id: the list's own in its order, then the others of `used`."""
    listed = {each["id"]: each["name"] for each in all_reasons(project)}
    return listed | {key: usual_name(key) for key in used if key not in listed}


def save(project: Project, wanted: Sequence[Wanted] | None, ask: bool | None, by: User | None) -> None:
    """None leaves the list, or the switch, as it is. A reason that is left out stays with its votes."""
    with changing(project):
        if wanted is not None:
            entries = _entries(all_reasons(project), wanted)
            ReasonList.objects.update_or_create(project=project, defaults={"entries": entries})
        if ask not in (None, project.rules.ask_reasons):
            project.rule_values = project.rule_values | {"ask_reasons": ask}
            save_settings(project, by)


def _entries(before: list[Reason], wanted: Sequence[Wanted]) -> list[dict[str, object]]:
    if len(wanted) > MOST_OFFERED:
        raise Problem("Offer at most {limit} reasons, as each needs a key.", limit=MOST_OFFERED).at(
            field="reasons"
        )
    left, taken = {each["id"]: each for each in before}, {each.get("id") for each in wanted}
    reasons: list[Reason] = []
    for index, each in enumerate(wanted):
        with located(field=f"reasons[{index}]"):
            key = each.get("id") or _id_for(each.get("name", "").strip(), before, taken)
            reason = left.pop(key, None) or _usual(key)
            reason = reason | {
                "name": each.get("name", reason["name"]).strip(),
                "description": each.get("description", reason["description"]).strip(),
                "is_offered": True,
            }
            _check(reason, reasons)
        taken.add(key)
        reasons.append(reason)
    reasons += [each | {"is_offered": False} for each in left.values()]
    return [{"id": each["id"]} | dict(each.items() - _usual(each["id"]).items()) for each in reasons]


def _id_for(name: str, before: list[Reason], taken: set[str | None]) -> str:
    """A name that was on the list comes back with its votes. A new one is its own id, if that is free."""
    same = (each["id"] for each in [*before, *error_types()] if each["name"] == name)
    if known := next((key for key in same if key not in taken), None):
        return known
    used = {*taken, *ERROR_TYPES, *(each["id"] for each in before)}
    keys = (name if number == 1 else f"{name[: MAX_REASON - 5]} {number}" for number in count(1))
    return next(key for key in keys if not key or key not in used)


def _check(reason: Reason, earlier: list[Reason]) -> None:
    if not reason["name"].strip():
        raise Problem("A reason needs a name.")
    for text, limit in (
        (reason["id"], MAX_REASON),
        (reason["name"], MAX_REASON),
        (reason["description"], MAX_DESCRIPTION),
    ):
        if len(check_characters(text)) > limit:
            raise Problem("“{value}…” is longer than {limit} characters.", value=text[:20], limit=limit)
    if any(
        each["id"] == reason["id"] or normalise(each["name"]) == normalise(reason["name"]) for each in earlier
    ):
        raise Problem("“{name}” is on the list twice.", name=reason["name"])
