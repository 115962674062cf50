"""Every operation, as every kind of caller; and the schema that describes them."""

import io
import re

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotation.accounts.tokens import issue_token
from annotation.accounts.users import ensure_user
from tests.samples import labelled_utterances

ANNOTATORS = {"GET project", "GET my-answers", "DELETE skipped"}
REVIEWERS = {
    "GET items",
    "GET item",
    "GET review",
    "PUT decision",
    "DELETE decision",
    "DELETE flags",
    "GET doubts",
    "PATCH item-label",
    "POST bulk",
    "POST bulk-preview",
    "GET changes",
    "GET change",
    "POST undo-change",
    "GET inconsistencies",
    "POST inconsistencies",
}


def operations(resolver, prefix="/"):
    for entry in resolver.url_patterns:
        route = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from operations(entry, route)
        else:
            for method in getattr(getattr(entry.callback, "cls", None), "operations", ()):
                yield f"{method.upper()} {entry.name.removeprefix('api-')}", route


OPERATIONS = dict(operations(get_resolver()))
IN_PROJECT = {name for name, route in OPERATIONS.items() if "<str:slug>" in route}


def statuses(client, names, number=1):
    def address(route):
        return (
            re.sub("<int:pk>", str(number), route).replace("<str:slug>", "p").replace("<str:sort>", "slots")
        )

    return {name: client.generic(name.split()[0], address(OPERATIONS[name])).status_code for name in names}


@pytest.fixture
def project(load):
    return load(labelled_utterances(4))


def test_no_one_gets_past_their_role(project, annotator):
    assert len(IN_PROJECT) > 80
    assert set(statuses(Client(), OPERATIONS).values()) == {401}
    outsider = Client(headers={"Authorization": f"Token {issue_token(ensure_user('outsider'))}"})
    assert set(statuses(outsider, IN_PROJECT).values()) == {404}
    for role, allowed in [("annotator", ANNOTATORS), ("reviewer", ANNOTATORS | REVIEWERS)]:
        client = annotator(project, role, role).client
        assert {name for name, status in statuses(client, IN_PROJECT).items() if status != 403} == allowed
        assert set(statuses(client, ["GET audit", "GET status"]).values()) == {403}


@pytest.mark.parametrize("number", [1, 10**30])
def test_an_empty_request_is_never_a_fault(project, annotator, number):
    client = annotator(project, "rin", "researcher").client
    harmless = sorted(OPERATIONS.keys() - {"DELETE project", "DELETE token"})
    assert set(statuses(client, harmless, number).values()) <= {200, 201, 202, 204, 400, 404}


def test_another_projects_rows_are_not_found(project, load, api):
    own, theirs = api(project), api(other := load(labelled_utterances(4), slug="q"), name="other")
    item, slot = other.items.first().pk, other.slots.first().pk
    campaign = theirs("post", "campaigns/", {"name": "c", "rate": 1, "budget": 9}, 201)["id"]
    job = theirs("post", "exports/", {"format": "xlsx"}, 201)
    for path in (
        f"items/{item}",
        f"campaigns/{campaign}",
        f"exports/{job['id']}",
        f"jobs/{job['job']['id']}",
    ):
        theirs("get", f"{path}/")
        own("get", f"{path}/", status=404)
    own("put", f"members/{theirs.person.member.pk}/rejection/", status=404)
    own("delete", f"labels/slots/{slot}/", status=404)
    own("post", "privacy/", {"action": "withdraw", "items": [item]}, 400)


def test_the_schema_is_valid_and_whole(project, api):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())
    reply = api(project).person.client.get("/api/v1/schema/")
    described = [each for methods in reply.json()["paths"].values() for each in methods.values()]
    assert len(described) == len(OPERATIONS) + 9  # those of the labelling screens
    assert all(each["summary"] for each in described)
