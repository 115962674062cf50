"""Storing checked records out of sight: new items, and what is new about items that are already there."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from annotation.core import Json
from annotation.core.personal.record_names import names_in
from annotation.core.problems import Problem, located
from annotation.core.splits import TRAIN, named_group
from annotation.datasets.additions import store_answers
from annotation.datasets.checking import Checked
from annotation.datasets.clashes import judgments_for
from annotation.datasets.models import Addition
from annotation.datasets.records import Record
from annotation.datasets.splitting import splits_of
from annotation.db.bulk import insert
from annotation.kinds.judgments import Judgments
from annotation.privacy.pseudonyms import judgments_behind, names_behind
from annotation.privacy.screening import screen
from annotation.projects.models import HIDDEN, Import, Item, Member, SourceType
from annotation.quality.facets import facet_columns
from annotation.quality.models import Decision, Score
from annotation.quality.scoring import score_row
from annotation.quality.verdicts import annotator_names, verdict_of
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
    ],
]


@dataclass
class _Entry:
    """An item with what is known about it, and what of that the import has brought."""

    item: Item
    by_import: dict[str, Json] = field(default_factory=dict)
    by_account: dict[str, list[Json]] = field(default_factory=lambda: defaultdict(list))
    final: Json | None = None
    overruled: Json | None = None
    new_answers: dict[str, Json] = field(default_factory=dict)
    new_final: Json | None = None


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
        self._restore_names(records)
        stored = self._stored(records)
        unnamed = {record.group_digest for record in records if not record.split and record.key not in stored}
        splits = splits_of(self.project, unnamed, self.checked.named_splits, self.had_items)
        new: dict[str, _Entry] = {}
        for record in records:
            if entry := stored.get(record.key) or new.get(record.key):
                self._compare(entry.item, record)
            else:
                entry = new[record.key] = _Entry(self._new_item(record, splits))
            self._add_answers(entry, record)
            self._add_final(entry, record)
        self._save_new(list(new.values()))
        self._save_additions(list(stored.values()))

    def _restore_names(self, records: Sequence[Record]) -> None:
        """The project's own export has a pseudonym for each name with a masked detail."""
        given = (
            name
            for each in records
            for name in (each.key, each.group, *each.judgments.answers, *names_in(each.judgments.content))
        )
        names = names_behind(self.project, given) if self.has_pseudonyms else {}
        for record in records if names else ():
            record.judgments = judgments_behind(self.kind, record.judgments, names)
            record.key = names.get(record.key, record.key)
            if group := names.get(record.group):
                record.group, record.group_digest = group, named_group(group)

    def _stored(self, records: Sequence[Record]) -> dict[str, _Entry]:
        known = Item.stored.filter(project=self.project, key__in=[record.key for record in records])
        entries = {item.pk: _Entry(item) for item in known}
        origins = {entry.item.origin_id or 0 for entry in entries.values()} - {self.origin.pk}
        if Import.objects.filter(pk__in=origins, stage__in=HIDDEN).exists():
            raise Problem("Another import that is under way has the same records. Try again after it.")
        earlier = Answer.objects.filter(assignment__item__in=list(entries)).exclude(
            assignment__state=SeatState.SURPLUS
        )
        columns = [f"assignment__{name}" for name in ("item", "member", "member__name", "member__source")]
        for item_id, member_id, name, source, value in earlier.values_list(*columns, "value"):
            if source == SourceType.PERSON:
                entries[item_id].by_account[name].append(value)
            else:
                entries[item_id].by_import[str(member_id)] = value
        for decision in Decision.objects.filter(item__in=list(entries)):
            entries[decision.item_id].final, entries[decision.item_id].overruled = (
                decision.value,
                decision.replaced,
            )
        for addition in self.origin.additions.filter(item__in=list(entries)):
            entry = entries[addition.item_id]
            entry.by_import |= addition.answers
            entry.new_answers, entry.new_final = addition.answers, addition.final
            entry.final = addition.final or entry.final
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
            scored_version=1,  # it is stored with its score
        )
        item.index(self.kind.texts(content))
        return item

    def _compare(self, item: Item, record: Record) -> None:
        if not (said := judgments_for(self.kind, item, record)):
            problem = Problem("The id “{id}” already belongs to a record with other text.", id=record.key)
            raise problem.at(file=record.file, line=record.line)
        record.judgments = said
        self.report.already_there += 1
        self.report.kept_splits += record.split not in (None, item.split)
        self.report.kept_details += (
            record.meta not in (None, item.meta, item.envelope["meta"])
            or record.group not in ("", item.group)
            or said.content not in (item.content, item.unmasked)
        )

    def _add_answers(self, entry: _Entry, record: Record) -> None:
        for name, given in record.judgments.answers.items():
            value = self.rename(given)
            # The project's own export, which always names the split, must not double its votes.
            if record.split_in_file == entry.item.split and any(
                value.items() <= own.items() for own in entry.by_account.get(name, ())
            ):
                self.report.own_answers += 1
            elif (member := str(self._annotator(name).pk)) in entry.by_import:
                self.report.kept_answers += value != entry.by_import[member]
            else:
                entry.by_import[member] = entry.new_answers[member] = value
                self.report.answers += 1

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
            with located(file=record.file, line=record.line, field=f"id “{record.key}”"):
                final = self.kind.add_final(entry.final, final, self.project.rules)
        if final != entry.final:
            self.report.finals += entry.item.origin_id != self.origin.pk and not entry.new_final
            entry.final = entry.new_final = final

    def _save_new(self, entries: list[_Entry]) -> None:
        for entry in entries:
            item = entry.item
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
            for entry in entries
            if entry.new_answers or entry.new_final or self._resizes(entry.item)
        ]
        self.origin.additions.filter(item__in=[row["item_id"] for row in rows]).delete()
        insert(Addition, rows)

    def _resizes(self, item: Item) -> bool:
        return self.overlap not in (None, item.overlap) and item.origin_id != self.origin.pk
