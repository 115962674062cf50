"""A request that waits for the lock acts on the item as it is afterwards."""

import uuid

import pytest

from annotation.corrections.editing import edit_item
from annotation.corrections.undoing import undo
from annotation.work.models import Answer
from tests.annotation.changes.conftest import said
from tests.annotation.work.steps import during_the_next_wait
from tests.samples import span, utterance


@pytest.fixture
def project(load):
    return load([utterance("u", "札幌の天気", annotations=[said("a")])], "--overlap", 1)


def test_an_edited_answer_is_checked_against_the_text_as_it_has_just_become(project, api, monkeypatch):
    call, answer = api(project), {"intent": "Weather", "slots": [span(3, 5)]}
    during_the_next_wait(monkeypatch, lambda: edit_item(project.items.get(), None, {"text": "札幌"}, "keep"))
    body = {"request_id": str(uuid.uuid4()), "answer": answer}
    assert call("post", f"answers/{Answer.objects.get().pk}/answer/", body, 400)["field"].startswith("answer")


@pytest.mark.parametrize("part", ["gold", "decision"])
def test_an_item_that_has_just_been_withdrawn_is_not_found(project, api, monkeypatch, part):
    call, item = api(project), project.items.get()
    body = {"use": "hidden"} if part == "gold" else {"answer": Answer.objects.get().pk}
    during_the_next_wait(monkeypatch, lambda: project.items.update(withdrawn=True))
    call("put", f"items/{item.pk}/{part}/", body, 404)


def test_an_answer_whose_spans_an_edit_has_moved_cannot_be_taken_by_its_old_id(project, api):
    call, item, old = api(project), project.items.get(), Answer.objects.get().pk
    edit_item(item, None, {"text": "明日の札幌の天気"}, "keep")
    assert "changed meanwhile" in call("put", f"items/{item.pk}/decision/", {"answer": old}, 400)["detail"]
    call("put", f"items/{item.pk}/decision/", {"answer": Answer.objects.last().pk}, 204)
    assert project.items.get().decision.value["slots"] == [span(3, 5)]


def test_a_reviewers_open_editor_cannot_save_offsets_into_an_edited_text(project, api):
    call, address = api(project), f"answers/{Answer.objects.get().pk}/"

    def save(shown, status):
        body = {"request_id": str(uuid.uuid4()), "answer": shown["answer"], "revision": shown["revision"]}
        return call("post", f"{address}answer/", body, status)

    shown = call("get", address)
    change = edit_item(project.items.get(), None, {"text": "明日の札幌の天気"}, "keep")
    assert "edited this item" in save(shown, 400)["detail"]
    shown = call("get", address)
    assert shown["answer"]["slots"] == [span(3, 5)]
    undo(change, None)
    save(shown, 400)
    save(call("get", address), 200)
    assert project.items.get().decision.value["slots"] == [span(0, 2)]
