"""What an import did, and what it set aside."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from annotation.core.problems import gettext_noop as _
from annotation.files.formats import Notes, ReadOptions

MOST_CONFLICTS_NAMED = 1000

_NOTES = {
    "updated": _("Items updated: {count}. This can be undone under Changes."),
    "extended": _("Items that gained candidates: {count}."),
    "answers": _("Answers added: {count}."),
    "finals": _("Final labels added to items that were already there: {count}."),
    "no_context": _("Left out because they have no context: {count}."),
    "kept_answers": _("Answers that differ from the same annotator's stored one, which stays: {count}."),
    "own_answers": _(
        "Answers that an account of the same name already gave here, not counted twice: {count}."
    ),
    "kept_splits": _("Items that stay in the split they were first given: {count}."),
    "kept_details": _(
        "Items that keep the group, metadata or candidate details they were first given: {count}."
    ),
}
_CONFLICTS = _(
    "Conflicts: someone has changed these items in the project meanwhile, so their records were not applied. "
    "Export them again, and repeat the edits: {names}."
)


@dataclass
class Report:
    added: int = 0
    already_there: int = 0
    updated: int = 0
    extended: int = 0
    answers: int = 0
    finals: int = 0
    no_context: int = 0
    kept_answers: int = 0
    own_answers: int = 0
    kept_splits: int = 0
    kept_details: int = 0
    conflicts: list[str] = field(default_factory=list)
    """The ids of records that were passed over, because their items had changed in the meantime."""
    moved_to_meta: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    losses: dict[str, int] = field(default_factory=dict)
    """What a format holds and we cannot, counted by the sentence that says so."""
    notes: Notes = field(default_factory=Notes)

    def add_conflict(self, key: str) -> None:
        if len(self.conflicts) <= MOST_CONFLICTS_NAMED:
            self.conflicts.append(key if len(self.conflicts) < MOST_CONFLICTS_NAMED else "…")

    def hear_readers(self, options: ReadOptions) -> None:
        self.losses = dict(+options.losses)
        for sentence, names in options.notes.items():
            self.notes.add(sentence, *names)

    def sentences(self, translate: Callable[[str], str] = str) -> list[str]:
        said = [
            translate(_("{added} added, {there} already there.")).format(
                added=self.added, there=self.already_there
            )
        ]
        said += [
            translate(note).format(count=count)
            for name, note in _NOTES.items()
            if (count := getattr(self, name))
        ]
        said += describe_losses(self.losses, translate)
        said += [translate(note).format(names=", ".join(names)) for note, names in self.notes.items()]
        for note, names in (
            (_CONFLICTS, self.conflicts),
            (_("Unknown fields, kept under “meta”: {names}."), self.moved_to_meta),
            (_("Unknown fields, not stored: {names}."), self.ignored),
            (_("Files in no known format, passed over: {names}."), self.passed_over),
        ):
            if names:
                said.append(translate(note).format(names=", ".join(names)))
        return said


def describe_losses(losses: Mapping[str, int], translate: Callable[[str], str] = str) -> list[str]:
    return [translate(sentence).format(count=count) for sentence, count in losses.items() if count]
