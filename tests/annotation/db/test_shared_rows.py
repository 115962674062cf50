import pytest

from annotation.projects.models import Project
from tests.samples import utterance


def test_a_row_that_was_read_earlier_cannot_undo_another_edit(load, annotator):
    stale = load([utterance(intent="Weather", slots=[])], "--overlap", 1)
    Project.objects.update(overlap=5)
    stale.name = "new"
    for row in (stale, stale.intents.get(), annotator(stale, "a").member):
        with pytest.raises(TypeError, match="Name the fields"):
            row.save()
    stale.save(update_fields=["name"])
    assert Project.objects.values_list("name", "overlap").get() == ("new", 5)
