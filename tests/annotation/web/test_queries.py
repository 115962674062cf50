"""The number of queries of each page, which must not grow with the project."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.annotation.web.furnished import addresses, furnish
from tests.samples import context, span, utterance

MOST = {
    "add-item": 4,
    "anonymise-member": 6,
    "assistance": 21,
    "audit": 4,
    "campaign": 22,
    "campaigns": 7,
    "change-password": 2,
    "changes": 6,
    "compare": 9,
    "crowd-entry": 8,
    "crowd-worker": 11,
    "curve": 11,
    "data": 10,
    "delete-run": 11,
    "delete-vectors": 7,
    "doubts": 8,
    "download": 8,
    "edit-campaign": 5,
    "edit-item": 6,
    "example-table": 3,
    "examples": 8,
    "exported": 5,
    "gold": 11,
    "healthz": 1,
    "home": 6,
    "inconsistencies": 9,
    "item": 26,
    "item-row": 14,
    "items": 24,
    "label": 8,
    "live": 7,
    "member-quality": 15,
    "edit-final": 4,
    "method": 16,
    "my-answers": 7,
    "new-campaign": 4,
    "new-project": 2,
    "new-run": 7,
    "nlu answer": 30,
    "nlu:dashboard": 14,
    "nlu:dictionaries": 12,
    "nlu:dictionary-file": 8,
    "nlu:discover": 10,
    "nlu:group": 10,
    "nlu:intent": 7,
    "nlu:labels": 8,
    "nlu:report": 18,
    "nlu:slot": 9,
    "outside": 5,
    "overview": 25,
    "pay-sheet": 7,
    "people": 7,
    "pins": 19,
    "playground": 7,
    "privacy": 14,
    "promote": 19,
    "quality": 15,
    "ranking answer": 26,
    "ranking:dashboard": 8,
    "ranking:delete-judge": 5,
    "ranking:judge": 23,
    "ranking:judges": 6,
    "ranking:judgments": 5,
    "ranking:leaderboard": 13,
    "ranking:planner": 13,
    "ranking:reasons": 10,
    "ranking:report": 11,
    "ranking:side-by-side": 13,
    "review": 6,
    "run": 19,
    "runs": 9,
    "set-password": 2,
    "settings": 7,
    "sign-in": 2,
    "status": 13,
    "studies": 7,
    "threshold": 18,
    "tokens": 3,
    "vector-set": 8,
    "vectors": 7,
}


def queries_of(action):
    with CaptureQueriesContext(connection) as captured:
        reply = action()
    return reply, len(captured)


@pytest.mark.parametrize("size", [40, 90])
@pytest.mark.parametrize("kind", ["ranking", "nlu"])
def test_no_page_makes_more_than_its_queries(kind, size, load, browser_of, tmp_path):
    project = furnish(kind, load, tmp_path, size)
    client, over = browser_of(project), {}
    for name, address in addresses(project).items():
        if not name.startswith("api-"):
            client.get(address)  # a first visit may start a job
            reply, count = queries_of(lambda address=address: client.get(address))
            if reply.status_code == 200 and count > MOST.get(name, 0):
                over[name] = count
    assert not over, str(over)


@pytest.mark.parametrize("kind", ["ranking", "nlu"])
def test_an_answer_with_the_next_item_makes_no_more_than_its_queries(kind, load, annotator):
    seed = utterance("seed", intent="A", slots=[span(0, 2)])
    records = (
        [seed, *(utterance(key, key) for key in "abc")]
        if kind == "nlu"
        else [context(key, 1) for key in "abc"]
    )
    a = annotator(load(records, "--split", "train"), "a")
    work = a.work()
    reply, count = queries_of(
        lambda: a.answer(work, {"intent": "A", "slots": []}) if kind == "nlu" else a.grade(work, "O")
    )
    assert reply.json()["next"]["assignment"] and count <= MOST[f"{kind} answer"]
