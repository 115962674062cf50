"""Editing an item by hand: its texts, its metadata and its candidates."""

import json
from collections.abc import Mapping

from annotation.accounts.models import User
from annotation.changes.models import Change
from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.shapes import check_storable
from annotation.core.splits import digest
from annotation.core.text import check_text
from annotation.corrections import rewriting
from annotation.corrections.recording import Correction, correcting
from annotation.jobs.declaring import NoPayload
from annotation.kinds.records import Content
from annotation.privacy.screening import choices_of
from annotation.projects.models import Item
from annotation.work import screens

KEEP, ASK_AGAIN = "keep", "ask_again"
_MOST_QUOTED = 5


class Editing(Correction[NoPayload]):
    name, caption = "edit-item", _("Editing an item")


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
        if (words := rewriting.doubts(kind, before, content)) and answers != KEEP:
            if answers != ASK_AGAIN:
                raise Doubtful(kind.editing.QUESTION, words=_quoted(item, words))
            after = rewriting.rewritten(kind, before, content, holds=False) | {"meta": after["meta"]}
        if changed := rewriting.differences(before, after):
            correction.put({item.pk: changed})
            if words and answers == ASK_AGAIN:
                screens.note_outdated(item.pk)
    return correction.change if correction.change.pk else None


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
