"""Keys pressed while an answer is on its way, two tabs on one item, and double clicks."""

from playwright.sync_api import expect

from tests.browser.steps import PHONE, expect_grades, expect_item, finish, fits_the_screen, press
from tests.samples import context, span, utterance

KNOWN = [utterance(name, intent=name, slots=[span(0, 2)]) for name in ("stop", "top", "flight")]


def hold_answers(page):
    """Answers wait until the function that is given back lets them through."""
    held = []
    page.route("**/answer/*", lambda route: held.append(route))

    def let_through(how="continue_"):
        while not held:
            page.wait_for_timeout(20)
        getattr(held.pop(), how)()

    return let_through


def grades_of(record):
    return [each["votes"][0]["label"] for each in record["candidates"] if "votes" in each]


def test_grades_typed_ahead_reach_their_rows(labelling):
    page = labelling([context("c1"), context("c2"), context("c3")])
    let_through = hold_answers(page)
    press(page, *"111", "Enter", "Enter", "1")
    let_through()
    expect_item(page, "c2")
    press(page, *"23")
    expect_grades(page, "OTX")
    press(page, "Enter", *"331", "Enter")
    let_through()
    let_through()
    expect(page.locator("#finished")).to_be_visible()
    assert [sorted(grades_of(record)) for record in page.export()] == [
        list(each) for each in ("OOO", "OTX", "OXX")
    ]


def test_keys_meant_for_the_next_item_never_reach_one_that_failed_to_save(labelling):
    page = labelling([context("c1"), context("c2")])
    let_through = hold_answers(page)
    press(page, *"111", "Enter", *"23")
    let_through("abort")
    expect(page.locator("#message")).to_contain_text("Not saved")
    expect_grades(page, "OOO")


def test_an_intent_typed_ahead_arrives_whole(labelling):
    page = labelling([*KNOWN, *(utterance(f"u{n}", f"札幌の天気{n}") for n in (1, 2, 3))])
    let_through = hold_answers(page)
    press(page, *"top", "Enter", "Enter", "s")
    let_through()
    expect_item(page, "u2")
    press(page, *"top", "Enter", "Enter", *"flight", "Enter")
    let_through()
    expect(page.locator("#chosen-intent")).to_have_text("flight")
    assert [record.get("intent") for record in page.export()[3:]] == ["top", "stop", None]


def test_a_flag_is_for_the_item_that_was_on_show(labelling):
    page = labelling([context("c1", 1), context("c2", 1), context("c3", 1)], role="reviewer")
    let_through = hold_answers(page)
    press(page, "1", "Enter", *"fodd")
    let_through()
    expect(page.locator("#comment")).to_have_value("odd")
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#message")).to_contain_text("The item before this one")
    press(page, "1", "Enter")
    page.click("#flag")
    let_through()
    expect_item(page, "c3")
    page.fill("#comment", "odder")
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#message")).to_contain_text("The item before this one")
    page.get_by_role("link", name="Review", exact=True).click()
    expect(page.locator("tbody a")).to_have_text(["話題はc1です", "話題はc2です"])


def test_of_two_tabs_the_later_shows_both_answers_and_the_person_chooses(labelling):
    page = labelling([context("c1", 1), context("c2", 1)])
    other = page.context.new_page()
    other.goto(page.url)
    for item, choice in (("c1", "Keep the saved answer"), ("c2", "Replace it with this answer")):
        expect_item(page, item)
        expect_item(other, item)
        with page.expect_response("**/answer/*"):
            press(page, "1", "Enter")
        press(other, "3", "Enter")
        expect(other.locator("#both mark")).to_have_text(["○", "×"])
        press(other, "Enter")  # it was meant for the next item
        other.get_by_role("button", name=choice).click()
    expect(other.locator("#finished")).to_be_visible()
    assert [grades_of(record) for record in page.export()] == [["O"], ["X"]]


def test_an_answer_kept_offline_does_not_replace_a_newer_one(labelling, new_page):
    page = labelling([context("c1", 1)])
    elsewhere = new_page(storage_state=page.context.storage_state())
    elsewhere.goto(page.url)
    expect_item(elsewhere, "c1")
    page.route("**/answer/*", lambda route: route.abort())
    press(page, "3", "Enter")
    expect(page.locator("#message")).to_contain_text("Not saved")
    press(elsewhere, "1")
    finish(elsewhere)
    page.reload()
    expect_item(page, "c1")
    page.unroute("**/answer/*")
    press(page, "Enter")
    expect(page.locator("#conflict")).to_be_visible()
    assert grades_of(page.export()[0]) == ["O"]


def test_ones_own_unconfirmed_answer_is_no_conflict(labelling):
    page = labelling([context("c1", 1)])
    page.route("**/answer/*", lambda route: (route.fetch(), route.abort()))
    press(page, "3", "Enter")
    expect(page.locator("#message")).to_contain_text("Not saved")
    press(page, "1")
    page.unroute("**/answer/*")
    finish(page)
    assert grades_of(page.export()[0]) == ["O"]


def test_a_double_click_skips_one_item(labelling):
    page = labelling([context("c1"), context("c2"), context("c3")])
    page.locator("#skip").dblclick(delay=150)
    expect_item(page, "c2")


def test_a_double_click_makes_one_token(labelling):
    page = labelling([context("c1")], role="reviewer")
    page.get_by_role("link", name="API").click()
    page.fill("form.inline [name=name]", "notebook")
    page.get_by_role("button", name="Make a token").dblclick(delay=10)
    expect(page.locator("tbody input[value=notebook]")).to_have_count(1)


def test_a_phone_shows_all_of_a_long_utterance(labelling):
    text = "明日の朝に東京駅から新大阪駅まで行きたいので、一番早い新幹線と、その料金を教えて"
    page = labelling([*KNOWN, utterance("u1", text)], **PHONE, locale="ja")
    for piece in page.locator(".piece").all():
        expect(piece).to_be_in_viewport(ratio=1)
    assert fits_the_screen(page)
