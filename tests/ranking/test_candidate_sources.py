"""A candidate's `system` and `meta` are kept, and neither annotators nor models see them."""

import pytest
from django.core.management import CommandError

from ranking.domain.examples import example, model_input
from tests.samples import HOSTILE, context

SOURCED = context(
    candidates=[{"system": HOSTILE, "meta": {"prompt": "丁寧に", "tries": [1, 2]}, "correct": True}, {}]
)


@pytest.mark.parametrize("format_name", ["native", "csv", "xlsx"])
def test_they_come_back_from_an_export(load, export, command, tmp_path, format_name):
    assert load([SOURCED]).report["ignored"] == []
    assert SOURCED["candidates"][0].items() <= export()[0]["candidates"][0].items()
    path = tmp_path / f"out.{'jsonl' if format_name == 'native' else format_name}"
    command("export", "p", "--format", format_name, "--output", path)
    command("import", "copy", path)
    assert export(slug="copy") == export()


def test_a_reviewer_sees_the_system_and_an_annotator_does_not(load, annotator, browser_of):
    project = load([SOURCED])
    shown = annotator(project, "a").work()["item"]["candidates"]
    assert [set(each) for each in shown] == [{"id", "text"}]  # the other has a final label
    page = browser_of(project).get(f"/p/p/items/{project.items.get().pk}/").text
    assert "&lt;img src=x" in page and HOSTILE not in page


def test_no_model_gets_them(load):
    item = load([SOURCED]).items.get()
    for row in (example(item.content, item.score.label), model_input(item.content)):
        assert not row["candidates"][0].keys() & {"system", "meta"}


def test_metadata_that_cannot_be_stored_is_refused(load):
    with pytest.raises(CommandError, match=r"candidates\[0\]\.meta: The text has a NUL"):
        load([context(candidates=[{"meta": {"note": "a\0"}}])])


def test_a_personal_detail_in_the_metadata_is_found_and_masked(load, annotator, export):
    project = load([context(candidates=[{"meta": {"by": "090-0000-1234"}}])])
    assert project.items.get().privacy == "suspect"
    choice = {"action": "mask", "texts": ["090-0000-1234"]}
    annotator(project, "r", "researcher").post("projects/p/privacy/details/", choice)
    assert export()[0]["candidates"][0]["meta"] == {"by": "●" * 13}
