"""A process dies in the middle of a batch, with its transaction open."""

import multiprocessing
import os
import signal

import pytest
from django.db import connections

from annotation.changes.running import settle
from annotation.corrections import states


def die_in_second_batch(project):
    write, calls = states.write, []

    def write_and_die(*arguments):
        write(*arguments)
        if calls:
            os.kill(os.getpid(), signal.SIGKILL)
        calls.append(1)

    def work():
        states.write = write_and_die
        settle(project)

    connections.close_all()
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL
    assert project.changes.under_way().get().count == 2
    project.changes.update(touched_at=None)  # as if the silence had lasted


@pytest.mark.django_db(transaction=True)
def test_an_action_and_its_undo_go_on_after_a_real_kill(project, api, records, large, command):
    before = records()
    change = api.act("set_intent", api.ticked(*before), intent="Hotel")
    die_in_second_batch(project)
    assert {each["intent"] for each in records().values()} == {"Hotel"}
    api.undo(change)
    die_in_second_batch(project)
    command("changes", "p", "--undo", change["id"])
    assert records() == before
    assert list(project.changes.values_list("count", "left_alone")) == [(4, 0), (4, 0)]
