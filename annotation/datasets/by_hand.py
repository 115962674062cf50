"""Adding one item by hand, as a change that can be undone."""

from typing import NamedTuple

from annotation.accounts.models import User
from annotation.changes.models import Change
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.corrections.recording import Correction, correcting
from annotation.datasets.clashes import judgments_for
from annotation.datasets.formats import plan_for_records
from annotation.datasets.importing import add_records
from annotation.datasets.records import read_records
from annotation.files.formats import ReadOptions
from annotation.jobs.declaring import NoPayload
from annotation.privacy.pseudonyms import name_behind
from annotation.projects.models import Item, Project


class AddingItem(Correction[NoPayload]):
    name, caption = "add-item", _("Adding an item")


class Added(NamedTuple):
    item: Item
    change: Change


def add_item(project: Project, by: User | None, raw: Json) -> Added:
    """From a native record. An undo withdraws the item, so adding the same one again brings it back."""
    try:
        return _add(project, by, raw)
    except Problem as problem:
        problem.file, problem.line = "", 0  # there is no file
        raise


def _add(project: Project, by: User | None, raw: Json) -> Added:
    plan = plan_for_records([raw], ReadOptions())
    [record] = read_records(plan.readings, project.kind, plan.options)
    if not project.kind.has_context(record.judgments.content):
        raise Problem("There is no context to judge the candidates by.")
    with correcting(project, AddingItem, by) as correction:
        same_id = Item.stored.filter(project=project, key=name_behind(project, record.key))
        if not (item := same_id.first()):
            add_records(project, [raw])
            correction.added([(item := same_id.get()).pk])
        elif not judgments_for(project.kind, item, record):
            problem = Problem(
                "The id “{id}” belongs to another item. Give this one an id of its own.", id=record.key
            )
            raise problem.at(field="id")
        elif not (item.withdrawn and correction.put({item.pk: {"withdrawn": False}})):
            raise Problem("This item is there already, as “{id}”.", id=item.envelope["id"])
    return Added(item, correction.change)
