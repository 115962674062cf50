"""The menu's sections, and what each role finds in them."""

import pytest
from bs4 import BeautifulSoup

from tests.samples import context, utterance


def links(client, address, row):
    reply = client.get(address)
    assert reply.status_code == 200, address
    return BeautifulSoup(reply.text, "html.parser").select(f".{row} a")


def current(client, address):
    rows = [*links(client, address, "tabs"), *links(client, address, "subtabs")]
    return [link.text for link in rows if link["aria-current"] != "false"]


@pytest.mark.parametrize("record", [utterance(), context()], ids=["nlu", "ranking"])
def test_every_page_of_at_most_six_sections_opens_and_shows_where_it_is(record, load, browser_of):
    client = browser_of(load([record]))
    sections = links(client, "/p/p/", "tabs")
    assert [section.text for section in sections][:5] == ["Project", "Data", "Labelling", "Quality", "Models"]
    assert len(sections) <= 6
    for section in sections:
        for page in links(client, section["href"], "subtabs"):
            assert current(client, page["href"]) == [section.text, page.text]


def test_a_page_outside_the_menu_shows_the_one_that_leads_to_it(load, browser_of):
    project = load([utterance(intent="Weather")])
    client = browser_of(project)
    assert current(client, "/p/p/campaigns/new/") == ["Project", "Campaigns"]
    assert current(client, "/p/p/vectors/") == ["Models", "Runs"]
    assert current(client, f"/p/p/nlu/intents/{project.intents.get().pk}/") == ["Data", "Intents and slots"]


def test_annotators_and_reviewers_get_one_row_of_pages_that_they_may_open(load, browser_of):
    project = load([utterance()])
    annotator, reviewer = browser_of(project, "annotator"), browser_of(project, "reviewer")
    assert [link.text for link in links(annotator, "/p/p/label/", "tabs")] == ["Label", "My answers"]
    pages = links(reviewer, "/p/p/label/", "tabs")
    assert {"Items", "Review"} < {page.text for page in pages}
    for page in pages:
        assert current(reviewer, page["href"]) == [page.text]
