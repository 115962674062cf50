"""The labelling screens, for people who cannot see them or whose network comes and goes."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import expect_item, press
from tests.samples import context, span, utterance

SEED = utterance("seed", intent="Weather", slots=[span(0, 2)])


def serious_findings(page):
    found = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        violations = Axe().run(page).response["violations"]
        found += [
            (scheme, each["id"], node["html"][:120], node["failureSummary"])
            for each in violations
            for node in each["nodes"]
            if each["impact"] in ("serious", "critical")
        ]
    return found


@pytest.mark.parametrize(
    ("records", "keys"),
    [([context(candidates=12)], ["1", "2", "3"]), ([SEED, utterance()], ["W", "Enter", "ArrowRight", "1"])],
    ids=["grader", "tagger"],
)
def test_axe_finds_nothing_serious(labelling, records, keys):
    page = labelling(records)
    assert serious_findings(page) == []
    press(page, *keys, "g", "f")
    expect(page.locator("#flag-dialog")).to_be_visible()
    assert serious_findings(page) == []
    press(page, "Escape")
    assert serious_findings(page) == []


def test_an_answer_given_offline_is_sent_by_itself_and_once(labelling):
    page = labelling([context("c1", 1), context("c2", 1)])
    page.context.set_offline(True)
    press(page, "2", "Enter")
    expect(page.locator("#message")).to_contain_text("sent as soon as")
    expect_item(page, "c1")
    page.context.set_offline(False)
    expect_item(page, "c2")
    assert [vote["label"] for vote in page.export()[0]["candidates"][0]["votes"]] == ["T"]
