"""The project's own export has a pseudonym for each name with a masked detail."""

from collections.abc import Sequence

from annotation.core.personal.record_names import names_in
from annotation.core.splits import named_group
from annotation.datasets.records import Record
from annotation.privacy.pseudonyms import judgments_behind, names_behind
from annotation.projects.models import Project


def restore_names(project: Project, records: Sequence[Record]) -> None:
    given = (
        name
        for each in records
        for name in (each.key, each.group, *each.judgments.answers, *names_in(each.judgments.content))
    )
    names = names_behind(project, given)
    for record in records if names else ():
        record.judgments = judgments_behind(project.kind, record.judgments, names)
        record.key = names.get(record.key, record.key)
        if group := names.get(record.group):
            record.group, record.group_digest = group, named_group(group)
