"""What a researcher should do next, from the project's state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.assistance.retraining import corrected_since, learnt_from
from annotation.core.splits import TRAIN
from annotation.inference.promoting import live_run
from annotation.jobs.models import UNFINISHED
from annotation.projects.models import Project, SourceType, Standing
from annotation.quality.progress import Counts
from annotation.quality.reviewing import waiting_for_review
from annotation.training.models import Run
from annotation.training.runs import learnt_run
from annotation.training.snapshots import MIN_TRAINING_ITEMS
from annotation.work.models import Assignment, SeatState

ITEMS_TO_DISCOVER = 20
LABELS_FOR_GOLD = 10
LABELS_FOR_A_MODEL = 50
GROWTH_FOR_A_RETRAIN = 0.1
# Far fewer than of new labels, since a wrong label misleads a model where a missing one does not.
CORRECTIONS_FOR_A_RETRAIN = 10
CORRECTED_SHARE_FOR_A_RETRAIN = 0.005


@dataclass(frozen=True)
class Step:
    name: str
    """One of import, discover, labels, invite, gold, review, watch, retrain, promote, label and export."""
    reason: str
    action: str
    url: str


def next_steps(project: Project, splits: Mapping[str, Counts], seats_left: int) -> list[Step]:
    """All that are due, the most pressing first. There is always one."""
    if not splits["all"].items:
        reason = _("This project has no items yet. Start by importing a file.")
        return [Step("import", reason, _("Upload records"), _url(project, "data"))]
    if project.kind.names and (warnings := project.kind.warnings(project)):
        return _naming(project, splits[TRAIN].items, warnings[0])
    steps = list(_staffing(project, splits["all"].labelled)) if seats_left else []
    if waiting := waiting_for_review(project).count():
        reason = _("Disputed or flagged items that wait for a decision: {count}.")
        steps.append(
            Step("review", reason.format(count=f"{waiting:,}"), _("Review them"), _url(project, "review"))
        )
    steps += _modelling(project, splits)
    if seats_left:
        reason = _("Answers still needed: {count}. You can give some of them yourself.")
        return [
            *steps,
            Step("label", reason.format(count=f"{seats_left:,}"), _("Label"), _url(project, "label")),
        ]
    reason = _("No item is waiting for an answer. Export the labels, or import more items.")
    return [*steps, Step("export", reason, _("Import and export"), _url(project, "data"))]


def _naming(project: Project, items: int, warning: str) -> list[Step]:
    by_hand = Step("labels", warning, _("Define the labels"), _url(project, f"{project.kind_name}:labels"))
    if items < ITEMS_TO_DISCOVER:
        return [by_hand]
    reason = _(
        "This project has no intents yet. Find them by grouping its utterances, and naming the groups."
    )
    return [Step("discover", reason, _("Discover"), _url(project, f"{project.kind_name}:discover")), by_hand]


def _staffing(project: Project, labelled: int) -> Iterator[Step]:
    people = project.members.filter(source=SourceType.PERSON, active=True, rejected=False)
    people = people.exclude(standing__in=[Standing.FAILED, Standing.PAUSED])
    able, campaigns = set(people.values_list("pk", flat=True)), list(project.campaigns.all())
    is_hiring = any(each.is_open and not each.has_expired for each in campaigns)
    if not is_hiring and (missing := _people_missing(project, able)):
        reason = _(
            "There are too few annotators to give each item all its answers. More people needed: {count}."
        )
        yield Step("invite", reason.format(count=missing), _("Invite annotators"), _url(project, "people"))
    if (campaigns or len(able) > 1) and labelled >= LABELS_FOR_GOLD and not project.gold.exists():
        reason = _("Nothing checks the annotators yet. Turn a few items whose label is certain into gold.")
        yield Step("gold", reason, _("Make gold"), _url(project, "gold"))


def _people_missing(project: Project, able: set[int]) -> int:
    """By the first item in line, which is where one that no member can finish stays."""
    line = project.assignments.filter(state=SeatState.OPEN).order_by("unstarted", "priority", "item")
    seats = Assignment.objects.filter(item__in=line.values("item")[:1])
    members = list(seats.exclude(state=SeatState.EXPIRED).values_list("member", flat=True))
    return max(0, sum(member is None for member in members) - len(able - set(members)))


def _modelling(project: Project, splits: Mapping[str, Counts]) -> Iterator[Step]:
    run = learnt_run(project)
    if training := project.runs.filter(job__state__in=UNFINISHED, point_of=None).last():
        reason = _("{run} has been started, and has not finished yet.").format(run=training.title)
        yield Step("watch", reason, _("Follow the training"), _url(project, "run", training.pk))
    elif reason := _why_retrain(run, splits):
        yield Step("retrain", reason, _("Start a retrain"), _url(project, "new-run"))
    live = live_run(project)
    # One that was live before has been rolled back from.
    if run and (not live or run.pk > live.pk) and not run.promotions.exists():
        reason = (
            _("{run} is newer than the live model. Compare the two, and promote it if it is better.")
            if live
            else _("{run} is trained, and no model is live yet.")
        )
        yield Step(
            "promote", reason.format(run=run.title), _("Promote to live"), _url(project, "promote", run.pk)
        )


def _why_retrain(run: Run | None, splits: Mapping[str, Counts]) -> str:
    labelled = splits[TRAIN].labelled
    if run:
        learnt = learnt_from(run)
        if labelled - learnt >= max(MIN_TRAINING_ITEMS, GROWTH_FOR_A_RETRAIN * learnt):
            reason = _("Training items labelled since {run}: {count}. A new model can learn from them.")
            return reason.format(run=run.title, count=f"{labelled - learnt:,}")
        corrected = corrected_since(run)
        if corrected >= max(CORRECTIONS_FOR_A_RETRAIN, CORRECTED_SHARE_FOR_A_RETRAIN * learnt):
            reason = _("Training items corrected since {run}: {count}. A new model can learn from them.")
            return reason.format(run=run.title, count=f"{corrected:,}")
    elif labelled >= MIN_TRAINING_ITEMS and splits["all"].labelled >= LABELS_FOR_A_MODEL:
        return _("Enough items are labelled to train a first model.")
    return ""


def _url(project: Project, route: str, *arguments: int) -> str:
    return reverse(route, args=[project.slug, *arguments])
