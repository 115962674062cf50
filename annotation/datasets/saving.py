"""Storing checked records out of sight: new items, and what is new about items that are already there."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from annotation.core import Json
from annotation.core.personal.choices import MASK, Choices
from annotation.core.problems import Problem
from annotation.core.splits import TRAIN
from annotation.corrections.rewriting import text_behind
from annotation.datasets.additions import basis_of, store_answers
from annotation.datasets.aliases import restore_names
from annotation.datasets.checking import Checked
from annotation.datasets.clashes import judgments_for
from annotation.datasets.models import Addition
from annotation.datasets.records import Record
from annotation.datasets.splitting import splits_of
from annotation.datasets.updating import Update, Updates
from annotation.db.bulk import insert
from annotation.files.edited_rows import advise_updating
from annotation.kinds.judgments import Judgments
from annotation.kinds.records import Content, Final
from annotation.privacy.screening import screen
from annotation.projects.models import HIDDEN, Import, Item, Member, SourceType
from annotation.quality.copies import NamedCopies
from annotation.quality.facets import facet_columns
from annotation.quality.models import Decision, Score
from annotation.quality.scoring import score_row
from annotation.quality.verdicts import annotator_names, verdict_of
from annotation.work.copies import digest_of, shared_with
from annotation.work.models import Answer, SeatState

_COLUMNS = [
    *["project_id", "origin_id", "key", "content", "meta", "search_text", "privacy", "group", "group_digest"],
    *[
        "split",
        "split_is_named",
        "overlap",
        "has_own_overlap",
        "finished_under",
        "needs_answers",
        "scored_version",
        "text_digest",
    ],
]


@dataclass
class _Entry:
    """An item with what is known about it, and what of that the import has brought."""

    item: Item
    by_import: dict[str, Json] = field(default_factory=dict)
    by_account: dict[str, list[Json]] = field(default_factory=lambda: defaultdict(list))
    final: Final | None = None
    overruled: Json | None = None
    new_answers: dict[str, Json] = field(default_factory=dict)
    new_final: Json | None = None
    new_content: Content | None = None
    update: Json | None = None
    """As in `Addition`."""
    basis: str = ""

    @property
    def content(self) -> Content:
        """Unmasked, as the import will leave it."""
        return self.new_content or self.item.unmasked or self.item.content


class Saver:
    """Saves one import batch by batch, and counts in its report. Annotators go by their member id."""

    def __init__(self, origin: Import, checked: Checked, overlap: int | None) -> None:
        self.origin, self.project, self.kind = origin, origin.project, origin.project.kind
        self.checked, self.report, self.overlap = checked, checked.report, overlap
        self.had_items = Item.stored.filter(project=self.project).exists()
        self.has_pseudonyms = self.project.pseudonyms.exists()
        exported_as = annotator_names(self.project)
        imported = list(self.project.members.filter(source=SourceType.IMPORTED))
        self.annotators = {exported_as[member.pk]: member for member in imported}
        self.annotators |= {member.name: member for member in imported}

    def save(self, records: Sequence[Record]) -> None:
        self.rename = self.kind.current_names(self.project)
        if self.has_pseudonyms:
            restore_names(self.project, records)
        stored = self._stored(records)
        updates = self._updates(records, stored) if self.checked.updates else {}
        unnamed = {record.group_digest for record in records if not record.split and record.key not in stored}
        splits = splits_of(self.project, unnamed, self.checked.named_splits, self.had_items)
        new: dict[str, _Entry] = {}
        copied = NamedCopies(self.origin, records)
        for place, record in enumerate(records):
            if update := updates.get(place):
                self._update(stored[record.key], record, update)
                continue
            if entry := stored.get(record.key) or new.get(record.key):
                self._compare(entry, record)
            else:
                entry = new[record.key] = _Entry(self._new_item(record, splits))
            copied.note(record, entry.item)
            self._add_answers(entry, record)
            self._add_final(entry, record)
        self._save_new(list(new.values()))
        copied.save()
        self._save_additions(list(stored.values()))

    def _updates(self, records: Sequence[Record], stored: dict[str, _Entry]) -> dict[int, Update]:
        """Where a file has an id twice, the second record can only add to the first."""
        earlier = [
            each for each in stored.values() if each.item.origin_id != self.origin.pk and not each.basis
        ]
        return Updates(self.project, self.report).of(records, [each.item for each in earlier])

    def _stored(self, records: Sequence[Record]) -> dict[str, _Entry]:
        known = Item.stored.filter(project=self.project, key__in=[record.key for record in records])
        entries = {item.pk: _Entry(item) for item in known}
        origins = {entry.item.origin_id or 0 for entry in entries.values()} - {self.origin.pk}
        if Import.objects.filter(pk__in=origins, stage__in=HIDDEN).exists():
            raise Problem("Another import that is under way has the same records. Try again after it.")
        sharing = defaultdict(list)
        for entry in entries.values():
            sharing[entry.item.copy_of_id or entry.item.pk].append(entry)
        earlier = Answer.objects.filter(assignment__item__in=list(sharing)).exclude(
            assignment__state=SeatState.SURPLUS
        )
        columns = [f"assignment__{name}" for name in ("item", "member", "member__name", "member__source")]
        for item_id, member_id, name, source, given in earlier.values_list(*columns, "value"):
            for entry in sharing[item_id]:
                value = shared_with(self.kind, entry.item, given)
                if source == SourceType.PERSON:
                    entry.by_account[name].append(value)
                else:
                    entry.by_import[str(member_id)] = value
        for decision in Decision.objects.filter(item__in=list(entries)):
            entries[decision.item_id].final, entries[decision.item_id].overruled = (
                decision.value,
                decision.replaced,
            )
        for addition in self.origin.additions.filter(item__in=list(entries)):
            entry = entries[addition.item_id]
            entry.by_import |= addition.answers
            entry.new_answers, entry.new_final = addition.answers, addition.final
            entry.new_content, entry.update, entry.basis = addition.content, addition.update, addition.basis
            entry.final = addition.final or (entry.update or {}).get("final") or entry.final
        return {entry.item.key: entry for entry in entries.values()}

    def _new_item(self, record: Record, splits: dict[str, str]) -> Item:
        self.report.added += 1
        content = record.judgments.content
        item = Item(
            project_id=self.project.pk,
            origin_id=self.origin.pk,
            key=record.key,
            content=content,
            meta=record.meta,
            group=record.group,
            group_digest=record.group_digest,
            split=record.split or splits[record.group_digest],
            split_is_named=record.split is not None,
            overlap=record.overlap or self.overlap or self.project.overlap,
            has_own_overlap=bool(record.overlap) or self.overlap not in (None, self.project.overlap),
            finished_under=record.finished_under,
            text_digest=digest_of(self.kind, content),
            scored_version=1,  # it is stored with its score
        )
        item.index(self.kind.texts(content))
        return item

    def _compare(self, entry: _Entry, record: Record) -> None:
        item, given = entry.item, record.judgments
        same = judgments_for(self.kind, item, record)
        # A made-up id is no proof that two records with other candidates are one.
        may_extend = same.content is given.content if same else not record.has_made_id
        extended = self._extended(entry, record) if may_extend else None
        if not (said := extended or (None if entry.new_content else same)):
            problem = Problem("The id “{id}” already belongs to a record with other text.", id=record.key)
            raise self._refusal(problem, item, record)
        record.judgments = said
        self._count_known(item, record)
        if extended and extended.content != entry.content:
            self.report.extended += not entry.new_content and item.origin_id != self.origin.pk
            entry.new_content = extended.content
        else:
            self.report.kept_details += (
                record.meta not in (None, item.meta, item.envelope["meta"])
                or record.group not in ("", item.group)
                or bool(same and not _is_within(same.content, item.content, item.unmasked))
            )

    def _refusal(self, problem: Problem, item: Item, record: Record) -> Problem:
        if item.origin_id != self.origin.pk and not self.checked.updates:
            advise_updating(problem)
        return problem.at(file=record.file, line=record.line)

    def _extended(self, entry: _Entry, record: Record) -> Judgments | None:
        if not (parts := self.kind.parts):
            return None
        said = record.judgments
        if entry.item.unmasked or MASK in "".join(self.kind.texts(said.content)):
            stored = self.kind.texts(entry.content)
            content = self.kind.rewrite(said.content, lambda text: text_behind(text, stored, "", Choices()))
            said = replace(said, content=content)
        return parts.extend(entry.content, said, record.names_parts)

    def _count_known(self, item: Item, record: Record) -> None:
        self.report.already_there += 1
        self.report.kept_splits += record.split not in (None, item.split)

    def _update(self, entry: _Entry, record: Record, update: Update) -> None:
        self._count_known(entry.item, record)
        if update.is_refused:
            return
        old, new = update.old, update.new
        if update.changes_anything:
            entry.new_content = None if new.content == old.content else new.content
            entry.update = {"meta": update.meta, "final": None if new.final == update.carried else new.final}
            entry.basis = basis_of(old.content, entry.item.meta, old.final)
            entry.final, entry.overruled = new.final, None
        for name, given in new.answers.items():
            # Votes stay, and an export's own come back in it, moved with the text or not.
            value, member = self.rename(given), self.annotators.get(name)
            imported = entry.by_import.get(str(member and member.pk))
            earlier = entry.by_account.get(name) or ([imported] if imported else [])
            if value in (
                moved := [self.kind.editing.carry(each, old.content, new.content, True) for each in earlier]
            ):
                continue
            if name in entry.by_account:
                self.report.kept_answers += not self._is_among(value, [*earlier, *moved])
            else:
                self._add_answer(entry, name, value)

    def _add_answers(self, entry: _Entry, record: Record) -> None:
        for name, given in record.judgments.answers.items():
            value = self.rename(given)
            # The project's own export, which always names the split, must not double its votes.
            if record.split_in_file == entry.item.split and self._is_among(
                value, entry.by_account.get(name, [])
            ):
                self.report.own_answers += 1
            else:
                self._add_answer(entry, name, value)

    def _is_among(self, value: Json, own: list[Any]) -> bool:
        """An account may have judged an item's parts at several sittings."""
        joined = accumulate(own, self.kind.parts.join) if self.kind.parts else ()
        return any(value.items() <= each.items() for each in [*own, *joined])

    def _add_answer(self, entry: _Entry, name: str, value: Json) -> None:
        member, parts = str(self._annotator(name).pk), self.kind.parts
        if (earlier := entry.by_import.get(member)) is not None:
            # Their votes on further parts are added, and those that they gave before stand.
            is_further = parts and parts.counts_apart(entry.content)
            whole = parts.join(value, earlier) if parts and is_further else earlier
            self.report.kept_answers += (parts.join(whole, value) if parts and is_further else value) != whole
            if whole == earlier:
                return
            value = whole
        self.report.answers += member not in entry.new_answers
        entry.by_import[member] = entry.new_answers[member] = value

    def _annotator(self, name: str) -> Member:
        if name not in self.annotators:
            self.annotators[name], is_new = self.project.members.get_or_create(
                name=name, source=SourceType.IMPORTED
            )
            self.origin.annotators += [self.annotators[name].pk] * is_new
        return self.annotators[name]

    def _add_final(self, entry: _Entry, record: Record) -> None:
        if record.judgments.final is None:
            return
        final = self.rename(record.judgments.final)
        if entry.overruled:  # the label that a reviewer replaced is no news when its file comes again
            with suppress(Problem):
                if self.kind.add_final(entry.overruled, final, self.project.rules) == entry.overruled:
                    return
        if entry.final:
            try:
                final = self.kind.add_final(entry.final, final, self.project.rules)
            except Problem as problem:
                raise self._refusal(problem.at(field=f"id “{record.key}”"), entry.item, record) from None
        if final != entry.final:
            self.report.finals += entry.item.origin_id != self.origin.pk and not entry.new_final
            entry.final = final
            if entry.update:
                entry.update["final"] = final
            else:
                entry.new_final = final

    def _save_new(self, entries: list[_Entry]) -> None:
        for entry in entries:
            item = entry.item
            if entry.new_content:
                item.content, item.text_digest = entry.new_content, digest_of(self.kind, entry.new_content)
                item.index(self.kind.texts(item.content))
            item.needs_answers = not entry.final or self.kind.needs_answers(entry.final, item.content)
        insert(Item, [{name: vars(entry.item)[name] for name in _COLUMNS} for entry in entries])
        newest = Item.stored.filter(origin=self.origin).order_by("-pk").values_list("pk", flat=True)
        by_pk = dict(zip(sorted(newest[: len(entries)]), entries, strict=True))
        insert(
            Decision, [{"item_id": pk, "value": entry.final} for pk, entry in by_pk.items() if entry.final]
        )
        store_answers(
            self.project, {pk: entry.new_answers for pk, entry in by_pk.items() if entry.new_answers}
        )
        insert(Score, list(self._scores(by_pk)))
        screen(self.project, {pk: entry.item for pk, entry in by_pk.items()})

    def _scores(self, entries: dict[int, _Entry]) -> Iterator[Json]:
        """From what is at hand: reading it all back, as the scorer would, takes as long as storing it."""
        merge, rules = self.kind.consensus.merge, self.project.rules
        rejected = set(self.project.members.filter(rejected=True).values_list("pk", flat=True))  # by now
        counted = {str(each.pk): each.name for each in self.annotators.values() if each.pk not in rejected}
        for pk, entry in entries.items():
            answers = sorted(
                (counted[each], value) for each, value in entry.new_answers.items() if each in counted
            )
            judgments = Judgments(entry.item.content, dict(answers), entry.final, entry.item.split == TRAIN)
            verdict = verdict_of(entry.item, judgments, merge, rules)
            yield {**score_row(pk, judgments, verdict), **facet_columns(self.kind, judgments, verdict, rules)}

    def _save_additions(self, entries: list[_Entry]) -> None:
        rows: list[Json] = [
            {"item_id": entry.item.pk, "answers": entry.new_answers, "final": entry.new_final}
            | {"origin_id": self.origin.pk, "overlap": self.overlap}
            | {"content": entry.new_content, "update": entry.update}
            | {"basis": entry.basis or basis_of(entry.item.unmasked or entry.item.content)}
            for entry in entries
            if entry.new_answers
            or entry.new_final
            or entry.new_content
            or entry.update
            or self._resizes(entry.item)
        ]
        self.origin.additions.filter(item__in=[row["item_id"] for row in rows]).delete()
        insert(Addition, rows)

    def _resizes(self, item: Item) -> bool:
        return self.overlap not in (None, item.overlap) and item.origin_id != self.origin.pk


def _is_within(given: Any, *stored: Any) -> bool:
    """Whether one of those says all that `given` says. It may have more, such as a mark of its own."""

    def within(part: Any, whole: Any) -> bool:
        if isinstance(part, dict) and isinstance(whole, dict):
            return all(within(value, whole.get(name)) for name, value in part.items())
        if isinstance(part, list) and isinstance(whole, list):
            return len(part) == len(whole) and all(map(within, part, whole))
        return bool(part == whole)

    return any(within(given, each) for each in stored)
