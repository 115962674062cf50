from playwright.sync_api import expect

from tests.browser.steps import PHONE, expect_grades, expect_item, finish, fits_the_screen, press
from tests.samples import HOSTILE, context


def stored(record):
    return {each["text"]: each["votes"][0]["label"] for each in record["candidates"] if "votes" in each}


def test_ten_keys_and_enter_save_ten_candidates_and_bring_the_next_without_a_page_load(labelling):
    page = labelling([context("c1", 10), context("c2", [{"text": HOSTILE}])])
    shown = page.locator("#candidates p").all_inner_texts()
    page.evaluate("window.sameDocument = true")
    press(page, *"1233333332", "Enter")
    expect_item(page, "c2")
    assert page.evaluate("window.sameDocument")
    expect(page.locator("#candidates p")).to_have_text(HOSTILE)
    expect(page.locator("#done")).to_have_text("1")
    press(page, "3")  # a lone candidate needs no ○
    finish(page)
    assert stored(page.export()[0]) == dict(zip(shown, "OTXXXXXXXT", strict=True))


def test_without_a_circle_one_must_look_further_and_may_then_pass(labelling):
    page = labelling([context("c1", 25), context("c2", 12)])
    press(page, "3", "Enter")
    expect(page.locator("#message")).to_contain_text("no grade yet")
    press(page, *"333333333", "p")
    expect(page.locator("#pass")).to_be_hidden()
    press(page, "m", *"2222222222", "Enter")
    expect(page.locator("#message")).to_contain_text("counts as work done")
    expect_item(page, "c1")
    press(page, "p")
    expect_item(page, "c2")
    press(page, *"3333333333", "Enter", "3", "1")
    finish(page)
    assert [sorted(stored(record).values()) for record in page.export()] == [
        ["T"] * 10 + ["X"] * 10,
        ["O"] + ["X"] * 11,
    ]


def test_case_22_the_last_click_is_the_one_value_and_undo_steps_back(labelling):
    page = labelling([context("c1", 1)])
    for symbol in "○△×":
        page.get_by_role("radio", name=symbol).click()
    expect_grades(page, "X")
    press(page, "Control+z")
    expect_grades(page, "T")
    page.get_by_role("radio", name="×").click()
    finish(page)
    assert list(stored(page.export()[0]).values()) == ["X"]


def test_case_21_a_failed_save_is_visible_and_its_draft_survives_a_reload(labelling):
    page = labelling([context("c1"), context("c2")])
    page.route("**/answer/", lambda route: route.abort())
    press(page, *"123", "Enter")
    expect(page.locator("#message")).to_contain_text("Not saved")
    page.reload()
    expect_item(page, "c1")
    expect_grades(page, "OTX")
    expect(page.locator("#done")).to_have_text("0")

    # This time the answer arrives, but its reply does not. The retry must be the same request.
    sent = []
    page.on("request", lambda request: request.url.endswith("/answer/") and sent.append(request.post_data))
    page.route("**/answer/", lambda route: (route.fetch(), route.abort()))
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("Not saved")
    page.unroute("**/answer/")
    press(page, "Enter")
    expect_item(page, "c2")
    assert len(sent) >= 2 and len(set(sent)) == 1


def test_earlier_answers_can_be_mended_without_losing_the_draft_in_hand(labelling):
    page = labelling([context("c1", 2), context("c2", 2)])
    press(page, *"13", "Enter")
    expect_item(page, "c2")
    press(page, "2", "b")
    expect_item(page, "c1")
    expect_grades(page, "OX")
    press(page, *"11", "Enter")
    expect_item(page, "c2")
    expect_grades(page, "T")
    expect(page.locator("#done")).to_have_text("1")
    assert list(stored(page.export()[0]).values()) == ["O", "O"]
    page.get_by_role("link", name="My answers").click()
    page.get_by_role("link", name="話題はc1です").click()
    expect_grades(page, "OO")
    press(page, "3")
    page.reload()
    expect(page.locator("#message")).to_contain_text("not saved yet")
    press(page, "u")
    expect_grades(page, "OO")


def test_a_skipped_item_can_be_brought_back(labelling):
    page = labelling([context("c1")])
    finish(page, "s")
    page.get_by_role("button", name="Bring back").click()
    expect_item(page, "c1")


def test_case_7_shortcuts_work_with_the_ime_on(labelling):
    page = labelling([context("c1", 2)])
    for key, code in [("Process", "Digit1"), ("３", "Digit3"), ("Enter", "Enter")]:
        page.locator("body").dispatch_event("keydown", {"key": key, "code": code, "keyCode": 229})
    expect_grades(page, "OX")
    assert stored(page.export()[0]) == {}


def test_a_phone_grades_by_touch(labelling):
    page = labelling([context("c1", [{"text": "長い" * 60}, {"text": "x" * 200}])], **PHONE, locale="ja")
    assert fits_the_screen(page)
    for row in page.locator("#candidates li").all():
        row.get_by_role("radio", name="○").tap()
    page.get_by_role("button", name="保存").tap()
    expect(page.locator("#finished")).to_be_visible()
