from types import SimpleNamespace

import pytest

from annotation.changes.pace import give_way
from annotation.work.models import Answer
from tests.samples import utterance


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("answers_a_second", "pause"), [(0, 0.02), (20, 0.032), (100, 1)])
def test_the_more_answers_come_the_longer_the_pause(load, annotator, monkeypatch, answers_a_second, pause):
    seat, slept = annotator(load([utterance()]), "a").work()["assignment"], []

    def sleep(seconds):
        slept.append(seconds)
        while Answer.objects.count() <= answers_a_second * sum(slept) + 0.99:
            Answer.objects.create(assignment_id=seat, value={})

    Answer.objects.create(assignment_id=seat, value={})
    monkeypatch.setattr("annotation.changes.pace.time", SimpleNamespace(sleep=sleep))
    give_way()
    assert sum(slept) == pytest.approx(pause)
