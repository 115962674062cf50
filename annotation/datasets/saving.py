"""Storing checked records: new items, and what is new about items that are already there."""

from collections import defaultdict
from collections.abc import Sequence

from annotation.datasets.records import Record
from annotation.datasets.report import Report
from annotation.datasets.splitting import Dealer
from annotation.domain import Json
from annotation.domain.problems import Problem, located
from annotation.projects.models import Item, Member, Project
from annotation.quality.judging import annotator_names
from annotation.quality.models import Decision
from annotation.work import seats
from annotation.work.marks import mark_changed
from annotation.work.models import Answer, Assignment, Seat


class Saver:
    """Saves one import batch by batch, inside its transaction, and counts in its report."""

    def __init__(
        self, project: Project, records: Sequence[Record], overlap: int | None, report: Report
    ) -> None:
        self.project, self.kind, self.overlap, self.report = project, project.kind, overlap, report
        self.dealer = Dealer(project, ((record.group_digest, record.split) for record in records))
        exported_as = annotator_names(project)
        imported = list(project.members.filter(user=None))
        self.annotators = {exported_as[member.pk]: member for member in imported}
        self.annotators |= {member.name: member for member in imported}

    def save(self, records: Sequence[Record]) -> None:
        known = Item.objects.filter(project=self.project, key__in=[record.key for record in records])
        stored = {item.key: item for item in known}
        items = dict(stored)
        for record in records:
            if record.key in items:
                self._compare(items[record.key], record)
            else:
                items[record.key] = self._new_item(record)
        Item.objects.bulk_create(item for key, item in items.items() if key not in stored)

        pairs = [(items[record.key], record) for record in records]
        changed = self._save_answers(pairs) | self._save_finals(pairs, stored)
        if self.overlap:
            resized = [item.pk for item in stored.values() if item.overlap != self.overlap]
            Item.objects.filter(pk__in=resized).update(overlap=self.overlap)
            changed.update(resized)
        # The import scores the new items itself; a mark covers those that were scored before.
        if rescored := changed & {item.pk for item in stored.values()}:
            mark_changed(self.project, Item.objects.filter(pk__in=rescored))
        seats.reconcile(self.project, [item.pk for item in items.values()])

    def _new_item(self, record: Record) -> Item:
        self.report.added += 1
        content = record.judgments.content
        item = Item(
            project=self.project,
            key=record.key,
            content=content,
            meta=record.meta,
            group=record.group,
            group_digest=record.group_digest,
            split=record.split or self.dealer.split_of(record.group_digest),
            split_is_named=record.split is not None,
            overlap=record.overlap or self.overlap or self.project.overlap,
        )
        item.index(self.kind.texts(content))
        return item

    def _compare(self, item: Item, record: Record) -> None:
        content = record.judgments.content
        known = [each for each in (item.content, item.unmasked) if each]
        if self.kind.identity(content) not in map(self.kind.identity, known):
            problem = Problem("The id “{id}” already belongs to a record with other text.", id=record.key)
            raise problem.at(file=record.file, line=record.line)
        self.report.already_there += 1
        self.report.kept_splits += record.split not in (None, item.split)
        self.report.kept_details += (
            record.meta not in (None, item.meta)
            or record.group not in ("", item.group)
            or content not in known
        )

    def _save_answers(self, pairs: list[tuple[Item, Record]]) -> set[int]:
        by_import: dict[tuple[int, int], Json] = {}
        by_account: dict[tuple[int, str], list[Json]] = defaultdict(list)
        earlier = Answer.objects.filter(
            assignment__item__in=[item for item, record in pairs if record.judgments.answers]
        )
        earlier = earlier.exclude(assignment__state=Seat.SURPLUS)
        columns = [f"assignment__{name}" for name in ("item", "member", "member__name", "member__user")]
        for item_id, member_id, name, user_id, value in earlier.values_list(*columns, "value"):
            if user_id:
                by_account[item_id, name].append(value)
            else:
                by_import[item_id, member_id] = value

        answers = []
        for item, record in pairs:
            for name, value in record.judgments.answers.items():
                # The project's own export, which always names the split, must not double its votes.
                if record.split_in_file == item.split and any(
                    value.items() <= given.items() for given in by_account[item.pk, name]
                ):
                    self.report.own_answers += 1
                    continue
                member = self._annotator(name)
                if (item.pk, member.pk) in by_import:
                    self.report.kept_answers += value != by_import[item.pk, member.pk]
                    continue
                by_import[item.pk, member.pk] = value
                seat = Assignment(project=self.project, item=item, member=member)
                seat.state = Seat.REJECTED if member.rejected else Seat.SUBMITTED
                answers.append(Answer(assignment=seat, value=value))
        Assignment.objects.bulk_create(answer.assignment for answer in answers)
        Answer.objects.bulk_create(answers)
        self.report.answers += len(answers)
        return {answer.assignment.item_id for answer in answers}

    def _annotator(self, name: str) -> Member:
        if name not in self.annotators:
            self.annotators[name] = self.project.members.create(name=name)
        return self.annotators[name]

    def _save_finals(self, pairs: list[tuple[Item, Record]], stored: dict[str, Item]) -> set[int]:
        decisions = list(Decision.objects.filter(item__in=stored.values()))
        before = {decision.item_id: decision.value for decision in decisions}
        overruled = {decision.item_id: decision.replaced for decision in decisions}
        finals = dict(before)
        for item, record in pairs:
            # The label that a reviewer replaced is no news when its file comes again.
            if (new := record.judgments.final) is not None and new != overruled.get(item.pk):
                with located(file=record.file, line=record.line, field=f"id “{record.key}”"):
                    finals[item.pk] = self.kind.add_final(finals[item.pk], new) if item.pk in finals else new
        changed = {pk: value for pk, value in finals.items() if value != before.get(pk)}
        Decision.objects.bulk_create(
            [Decision(item_id=pk, value=value) for pk, value in changed.items()],
            update_conflicts=True,
            unique_fields=["item"],
            update_fields=["value"],
        )
        settled = [pk for pk, value in changed.items() if not self.kind.needs_answers(value)]
        Item.objects.filter(pk__in=settled).update(needs_answers=False)
        self.report.finals += sum(item.pk in changed for item in stored.values())
        return set(changed)
