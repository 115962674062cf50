"""A request that waits for the lock acts on the item as it is afterwards."""

import uuid

import pytest

from annotation.corrections.editing import edit_item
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
