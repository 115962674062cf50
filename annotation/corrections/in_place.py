"""Correcting some parts of one label, as a row of the list does."""

from annotation.changes.models import Change
from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.corrections.deciding import Deciding
from annotation.corrections.recording import correcting
from annotation.privacy.showing import Veil
from annotation.projects.models import Item, Member
from annotation.quality import reviewing
from annotation.quality.scoring import score
from annotation.quality.verdicts import verdicts_of


def correct_label(item: Item, reviewer: Member, sent: Json, revision: int | None = None) -> Change | None:
    """None if that was its final label already. Annotators go on with what is still unlabelled."""
    project, kind = reviewer.project, reviewer.project.kind
    with correcting(project, Deciding, reviewer.user) as correction:
        project.lock(item)
        if item.withdrawn or revision not in (None, item.version):
            raise Problem("The item has changed meanwhile. Look at it, and try again.").at(field="revision")
        [(_, judgments, verdict)] = verdicts_of(project, [item])
        record = Veil(project).record(kind.record(judgments, verdict))
        with located(field="label"):
            layout = kind.browsing.lay_out_correction(record, judgments, verdict, sent)
            answer = kind.clean_answer(project, item.content, layout, sent)
        # A decision replaces an earlier one whole, so it has to repeat it.
        whole = kind.as_answer(kind.decide(answer, judgments.final, project.rules), project.rules)
        with correction.watching([item.pk], ["final", "needs_answers", "flags"]):
            reviewing.decide(item, reviewer, whole, keep_open=item.needs_answers)
    score(project, project.items.filter(pk=item.pk))  # so that the filters find it at once
    item.refresh_from_db(fields=["version"])
    return correction.change if correction.change.pk else None
