"""Editing an item by hand: its texts, its metadata and its candidates."""

import json
from collections.abc import Mapping
from typing import cast

from annotation.accounts.models import User
from annotation.changes.models import Change
from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.shapes import check_storable
from annotation.core.splits import digest
from annotation.core.text import check_text
from annotation.corrections import rewriting, states
from annotation.corrections.recording import Correction, correcting
from annotation.corrections.states import State, States
from annotation.jobs.declaring import NoPayload
from annotation.kinds.records import Content
from annotation.privacy.screening import choices_of
from annotation.projects.models import Item
from annotation.quality.open_parts import sending_out
from annotation.work import screens

KEEP, ASK_AGAIN = "keep", "ask_again"
_MOST_QUOTED = 5


class Editing(Correction[NoPayload]):
    name, caption = "edit-item", _("Editing an item")


class AddingPart(Correction[NoPayload]):
    name, caption = "add-candidate", _("Adding a candidate")


class Doubtful(Problem):
    """The edit changes what people judged. It asks whether their answers still hold."""


def revision_of(item: Item) -> str:
    """It changes with the item's texts and metadata, and not with its votes."""
    return digest(json.dumps([item.project.kind.texts(item.content), item.envelope["meta"]], sort_keys=True))


def edit_item(
    item: Item,
    by: User | None,
    texts: Mapping[str, str],
    answers: str = "",
    revision: str = "",
    meta: Json | None = None,
) -> Change | None:
    """`texts` go by the keys of `kind.editing.texts`. They and `meta` are as shown, with their masks.

    `answers` is `KEEP` or `ASK_AGAIN`, for where the edit changes what was judged. None if nothing changed.
    """
    project, kind = item.project, item.project.kind
    with correcting(project, Editing, by) as correction:
        project.lock(item)
        content, choices = _with_texts(item, texts), choices_of(project)
        is_rewritten = content != (item.unmasked or item.content)
        before = rewriting.read(project, [item.pk], [item.pk] * is_rewritten)[item.pk]
        after = rewriting.rewritten(kind, before, content)
        if meta is not None:
            with located(field="meta"):
                after["meta"] = rewriting.unmasked_meta(check_storable(meta), item.meta, choices) or None
        if after != before and revision not in ("", revision_of(item)):
            raise Problem("Someone has edited this item meanwhile. Look at it again before you save.")
        words = rewriting.doubts(kind, before, content)
        if words and answers not in (KEEP, ASK_AGAIN):
            raise Doubtful(kind.editing.QUESTION, words=_quoted(item, words))
        if words and answers == ASK_AGAIN:
            after = rewriting.rewritten(kind, before, content, holds=False) | {"meta": after["meta"]}
            _ask_again(correction, item, rewriting.differences(before, after))
        elif changed := rewriting.differences(before, after):
            correction.put({item.pk: changed})
    return correction.change if correction.change.pk else None


def _ask_again(correction: Editing, item: Item, changed: State) -> None:
    project = item.project
    with correction.watching([item.pk], [*rewriting.PARTS, "overlap", "has_own_overlap", "finished_under"]):
        states.write(project, {item.pk: changed})
        screens.note_outdated(item.pk)
        if editor := project.members.filter(user=correction.change.by_id or 0).first():
            states.write(project, cast(States, sending_out(project, [item.pk], editor.pk)))


def add_part(item: Item, by: User | None, texts: Mapping[str, str]) -> Change:
    """One more candidate. `texts` go by the keys of `kind.editing.BLANK_PART`."""
    project, kind = item.project, item.project.kind
    if not kind.parts:
        raise Problem("The items of this kind of project have no candidates.")
    with correcting(project, AddingPart, by) as correction:
        before = rewriting.read(project, [item.pk], [item.pk])[item.pk]
        said = kind.parse(kind.editing.new_part(before["content"], texts))[0]
        if not (extended := kind.parts.extend(before["content"], said, has_own_ids=False)):
            raise Problem("This item has as many candidates as it can hold.")
        if extended.content == before["content"]:
            raise Problem("This item has that candidate already.")
        after = rewriting.rewritten(kind, before, extended.content)
        correction.put({item.pk: rewriting.differences(before, after)})
    return correction.change


def _with_texts(item: Item, texts: Mapping[str, str]) -> Content:
    editing, choices = item.project.kind.editing, choices_of(item.project)
    content = item.unmasked or item.content
    stored = {each.key: each.text for each in editing.texts(content)}
    edited = {}
    for key, text in texts.items():
        with located(field=key[:40]):
            if key not in stored:
                raise Problem("This is not one of the fields: {known}.", known=", ".join(stored))
            edited[key] = rewriting.unmasked(check_text(text), stored[key], choices)
    return editing.with_texts(content, edited)


def _quoted(item: Item, words: list[str]) -> str:
    """A span may be a part of a masked detail, so it is quoted only if it can be read in the item."""
    shown, mask = "\n".join(item.project.kind.texts(item.content)), choices_of(item.project).mask
    quoted = [f"“{each[:40]}”" if each in shown else "“●”" for each in map(mask, words[:_MOST_QUOTED])]
    return ", ".join(quoted + ["…"] * (len(words) > _MOST_QUOTED))
