from playwright.sync_api import expect

from tests.browser.steps import expect_grades, press
from tests.samples import context, votes


def test_a_reviewer_sees_the_systems_and_edits_an_answer(labelling):
    candidates = [
        {"id": "pass", "system": "retrieval", "votes": votes("OOXX")},
        {"id": "0", "system": "template", "votes": votes("TXXX")},
    ]
    page = labelling([context("tied", candidates), context("open")], role="reviewer")
    page.get_by_role("link", name="Review").click()
    page.get_by_role("link", name="Start").click()
    expect(page.get_by_role("rowheader", name="返事0")).to_contain_text("retrieval")
    page.wait_for_load_state()
    press(page, "Shift+Digit1")
    expect_grades(page, "TO")  # in an order that tells nothing of the systems
    press(page, "3", "Enter")
    expect(page.get_by_text("No item is disputed or flagged.")).to_be_visible()
    assert [(each["score"], each["final"]) for each in page.export()[0]["candidates"]] == [
        (10, True),
        (-10, True),
    ]
