from playwright.sync_api import expect

from tests.browser.steps import expect_grades, expect_item, expect_tags, piece, press
from tests.samples import HOSTILE, context, span, utterance


def test_one_key_takes_an_answer_and_one_opens_it_for_mending(labelling):
    answers = [{"annotator": name, "intent": name.upper(), "slots": [span(0, 2)]} for name in "abc"]
    records = [utterance(key, annotations=answers) for key in ("first", "second")]
    page = labelling([*records, utterance("open")], role="reviewer")
    page.get_by_role("link", name="Review").click()
    page.get_by_role("link", name="Start").click()
    expect(page.get_by_role("heading", name="first")).to_be_visible()
    page.wait_for_load_state()
    press(page, "2")
    expect(page.get_by_role("heading", name="second")).to_be_visible()
    page.wait_for_load_state()
    press(page, "Shift+Digit3")
    expect_tags(page, "B-city", "O", "O")
    piece(page, "札幌").click()
    press(page, "Backspace", "Enter")
    expect(page.get_by_text("No item is disputed or flagged.")).to_be_visible()
    assert [(each["intent"], each["slots"]) for each in page.export()[:2]] == [("B", [span(0, 2)]), ("C", [])]


def test_a_flag_reaches_the_queue_and_typing_it_grades_nothing(labelling):
    page = labelling([context("c1", 2)], role="reviewer")
    press(page, "f")
    page.keyboard.type(f"1 2 {HOSTILE}")
    press(page, "Tab", "Enter")
    expect(page.locator("#message")).to_contain_text("Flagged for a reviewer")
    expect_item(page, "c1")
    expect_grades(page, "")
    page.get_by_role("link", name="Review").click()
    page.get_by_role("link", name="話題はc1です").click()
    expect(page.locator(".comment")).to_contain_text(f"1 2 {HOSTILE}")
