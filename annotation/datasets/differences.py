"""What an update would change in an item, in words, for the preview."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from annotation.core.problems import gettext_noop as _
from annotation.core.text_edits import stretches
from annotation.datasets.updating import Update
from annotation.files.jsonl import to_json
from annotation.kinds.editing import Text
from annotation.kinds.records import Content
from annotation.privacy.screening import choices_of
from annotation.projects.models import Project

Pieces = list[tuple[str, bool]]
"""Runs of a text, each with whether the other text has it too."""


class Difference(NamedTuple):
    item_id: int
    key: str
    caption: str
    note: str
    old: str
    new: str
    is_text: bool
    """A label or metadata differs as a whole, and a text in some of its characters."""

    @property
    def old_pieces(self) -> Pieces:
        found = [(self.old[each.start : each.end], each.is_same) for each in stretches(self.old, self.new)]
        return found if self.is_text else [(self.old, False)]

    @property
    def new_pieces(self) -> Pieces:
        found = [
            (self.new[each.new_start : each.new_end], each.is_same) for each in stretches(self.old, self.new)
        ]
        return found if self.is_text else [(self.new, False)]

    def in_words(self, translate: Callable[[str], str]) -> dict[str, str]:
        part = f"{translate(self.caption)} {self.note}".strip()
        return {"id": self.key, "part": part, "old": self.old, "new": self.new}


def differences_of(project: Project, update: Update) -> Iterator[Difference]:
    """With personal details masked."""
    kind, choices, item = project.kind, choices_of(project), update.item
    editing, new = kind.editing, update.new
    content = kind.rewrite_metadata(kind.rewrite(new.content, choices.mask), choices.mask_all)

    def labels(shown: Content, label: Any) -> list[Text]:
        return editing.in_words(shown, label, project.rules) if label else []

    def details(shown: Content, meta: Any) -> list[Text]:
        parts = [to_json(each) for each in [meta, *kind.metadata(shown)] if each]
        return [Text("meta", _("Metadata"), "\n".join(parts))]

    standing = labels(content, update.carried)
    decided = [each for each in labels(content, new.final) if each not in standing]
    for before, after, is_text in (
        (editing.texts(item.content), editing.texts(content), True),
        (labels(item.content, update.label), decided, False),
        (
            details(item.content, item.envelope["meta"]),
            details(content, choices.mask_all(update.meta)),
            False,
        ),
    ):
        old = {each.key: each for each in before}
        for each in after:
            if old.get(each.key) != each or each in decided:
                was = old[each.key].text if each.key in old else ""
                yield Difference(
                    item.pk, item.envelope["id"], each.caption, each.note, was, each.text, is_text
                )
