"""What a record with a known id changes in its item, in an import that updates. Nothing is stored here."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import digest
from annotation.corrections import rewriting
from annotation.datasets.records import Record
from annotation.datasets.report import Report
from annotation.files.formats import ReadOptions
from annotation.files.stamps import Stamp, is_current, is_untouched
from annotation.kinds.judgments import Judgments
from annotation.kinds.protocol import TaskKind
from annotation.kinds.records import Content, Final, Label
from annotation.privacy.pseudonyms import name_behind
from annotation.privacy.screening import choices_of
from annotation.projects.models import Item, Project
from annotation.quality.verdicts import Merged, verdicts_of

_DOUBTED = _(
    "The new text changes tagged words or something that was graded. The answers were kept, so check them: "
    "{names}."
)
_MOVED_ON = _("Changed in the project since the export. The sheet has no edit there, so they stay: {names}.")
_NOT_FINAL = _(
    "These labels differ from the result of the votes, and were ignored because “final” is not true: {names}."
)
_VOTE = _(
    "A vote cannot be edited. To overrule it, edit the agreed label, or add a row with the label and no "
    "annotator: {names}."
)
_WITHDRAWN = _("Updated, but still withdrawn: {names}.")
_NUMBERED = _("Records without an id of their own update nothing. To correct them, edit an export.")


class Known:
    """The project's items, for a reader that must fill in what a record leaves out."""

    def __init__(self, project: Project) -> None:
        self.project, self.items = project, Item.objects.filter(project=project.pk or 0)

    @cached_property
    def _keys(self) -> set[str]:
        aliases = self.items.filter(masked_as__has_key="id").values_list("masked_as", flat=True)
        return {*self.items.values_list("key", flat=True), *(each["id"] for each in aliases if each)}

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def content(self, key: str) -> Content | None:
        if key not in self:
            return None
        return self.items.filter(key=name_behind(self.project, key)).values_list("content", flat=True).first()


def knowing(project: Project, options: ReadOptions) -> ReadOptions:
    return replace(options, known=Known(project)) if options.update else options


def state_of(kind: TaskKind[Any], item: Item, final: Final | None) -> str:
    """A digest of what a sheet can change in an item, as it is shown. Votes are no part of it."""
    return digest(
        json.dumps([kind.editing.outline(item.content, final), item.envelope["meta"]], sort_keys=True)
    )


@dataclass
class Update:
    """An item as it is, and as a record would have it. Contents are unmasked."""

    item: Item
    old: Judgments
    new: Judgments
    """Its answers are the record's, under the stored ids."""
    meta: Any
    carried: Final | None
    """The stored final label, moved onto the new content."""
    label: Label
    """What the item's votes and final label add up to now."""
    is_refused: bool = False
    """The project has changed the item since the sheet was exported."""

    @property
    def changes_anything(self) -> bool:
        new, old = self.new, self.old
        return (new.content, new.final, self.meta) != (old.content, self.carried, self.item.meta)


class Updates:
    """Reads records against their items, a batch at a time, and tells the report."""

    def __init__(self, project: Project, report: Report) -> None:
        self.project, self.kind, self.report = project, project.kind, report

    def of(self, records: Sequence[Record], items: Sequence[Item]) -> dict[int, Update]:
        """By each record's place. An id that was made up matches nothing, and a second record only adds."""
        self.choices, self.rename = choices_of(self.project), self.kind.current_names(self.project)
        left = {judged.item.key: judged for judged in verdicts_of(self.project, items)}
        found = {}
        for place, record in enumerate(records):
            if record.has_made_id or not record.update:
                self.report.notes.add(_NUMBERED)
            elif judged := left.pop(record.key, None):
                try:
                    found[place] = self._update(record, judged)
                except Problem as problem:
                    raise problem.at(file=record.file, line=record.line) from None
        return found

    def _update(self, record: Record, judged: Merged) -> Update:
        assert record.update
        (item, shown, verdict), editing = judged, self.kind.editing
        old = replace(shown, content=item.unmasked or item.content)
        stamp = Stamp(*record.update["stamp"]) if record.update["stamp"] else None
        said = replace(record.judgments, final=record.judgments.final and self.rename(record.judgments.final))
        said = editing.updated(shown, said, record.update["unnamed"])
        content = self._unmasked(said.content, item, is_from_sheet=not record.is_native)

        def carry(label: Any) -> Any:
            return editing.carry(label, old.content, content, True) if label else None

        final = carried = carry(old.final)
        if said.final:
            # An export shows the agreed label beside a final one, and a sheet's cell may follow its text.
            is_meant = (
                "final" in stamp.edited if stamp else not (record.copy_of or (said.answers and old.final))
            )
            agreed = None if is_meant else carry(verdict.label)
            final = editing.overlaid(carried, said.final, agreed, self.project.rules)
        update = Update(
            item,
            old,
            Judgments(content, said.answers, final),
            self._meta(record, item),
            carried,
            verdict.label,
        )
        if stamp and not is_current(stamp, state_of(self.kind, item, old.final)):
            update.is_refused = update.changes_anything or not stamp.edited
        self._tell(update, stamp)
        if stamp and not update.is_refused:
            for name in said.answers.keys() & old.answers.keys():
                stored, given = carry(old.answers[name]) or {}, self.rename(said.answers[name])
                if any(stored.get(part, value) != value for part, value in given.items()):
                    self.report.notes.add(_VOTE, item.envelope["id"])
        if (stated := record.update["stated"]) and said.answers.keys() <= old.answers.keys():
            self._check_stated(item, self.rename(stated), final, [verdict.label, carry(verdict.label)])
        return update

    def _unmasked(self, given: Content, item: Item, is_from_sheet: bool) -> Content:
        """`given` has the item's texts as they are shown, some of them edited."""
        editing, original = self.kind.editing, item.unmasked or item.content
        stored = {each.key: each.text for each in editing.texts(original)}
        shown = {each.key: each.text for each in editing.texts(item.content)}
        texts = {}
        for key, _caption, text, _note in editing.texts(given):
            if is_from_sheet and key in shown and is_untouched(text, shown[key]):
                texts[key] = stored[key]
            else:
                texts[key] = rewriting.text_behind(text, stored.values(), stored.get(key, ""), self.choices)
        pairs = list(zip(self.kind.metadata(item.content), self.kind.metadata(original), strict=True))
        return self.kind.rewrite_metadata(
            editing.with_texts(given, texts),
            lambda meta: next((own for masked, own in pairs if masked == meta), meta),
        )

    def _meta(self, record: Record, item: Item) -> Any:
        assert record.update
        if record.meta is None:
            return item.meta
        meta = record.meta if record.update["has_meta"] else (item.envelope["meta"] or {}) | record.meta
        return (
            item.meta
            if meta == (item.meta or {})
            else rewriting.unmasked_meta(meta, item.meta, self.choices) or None
        )

    def _tell(self, update: Update, stamp: Stamp | None) -> None:
        report, name = self.report, update.item.envelope["id"]
        if update.is_refused:
            if stamp and stamp.edited:
                report.add_conflict(name)
            else:
                report.notes.add(_MOVED_ON, name)
        elif update.changes_anything:
            report.updated += 1
            if any(self._doubts(update)):
                report.notes.add(_DOUBTED, name)
            if update.item.withdrawn:
                report.notes.add(_WITHDRAWN, name)

    def _doubts(self, update: Update) -> Iterator[list[str]]:
        old = update.old
        standing = [old.final] if old.final and update.new.final == update.carried else []
        for said in [*old.answers.values(), *standing] if update.new.content != old.content else ():
            yield self.kind.editing.doubts(said, old.content, update.new.content)

    def _check_stated(self, item: Item, stated: Final, final: Final | None, agreed: list[Any]) -> None:
        """Someone who has edited an exported label must learn that it was not taken."""
        add, rules = self.kind.add_final, self.project.rules
        for label in filter(None, [final, *agreed]):
            with suppress(Problem):
                if add(label, stated, rules) == add(label, label, rules):
                    return
        if not (final and self.kind.editing.overlaid(final, stated, agreed[-1], rules) == final):
            self.report.notes.add(_NOT_FINAL, item.envelope["id"])
