"""A reviewer settles a text once, however many copies it has."""

from annotation.core.batches import batched
from annotation.corrections import states
from annotation.corrections.recording import Correction
from annotation.corrections.states import FinalState, State
from annotation.kinds.records import Answer
from annotation.projects.models import Item, Member, SourceType
from annotation.quality.copies import settled_with


def decide_copies(correction: Correction, item: Item, reviewer: Member, answer: Answer) -> None:
    """Call it before the item itself is decided, while it can be told whether it had a label."""
    project = reviewer.project
    for batch in batched(settled_with(project, item)):
        kind, rules, wanted = project.kind, project.rules, {}
        said, missing_from = kind.current_names(project)(answer), kind.missing_parts(project)
        before = states.read([each.pk for each in batch], ["final"])
        for each in batch:
            old = before[each.pk]["final"]
            value = kind.decide(kind.for_copy(said, item.content, each.content), old and old["value"], rules)
            final = FinalState(
                value=value,
                source=SourceType.PERSON,
                reviewer_id=reviewer.pk,
                source_name="",
                replaced=old and (old["value"] if old["source"] == SourceType.IMPORTED else old["replaced"]),
            )
            wanted[each.pk] = State(final=final, needs_answers=bool(missing_from(value)))
        correction.put(wanted)
