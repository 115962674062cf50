from playwright.sync_api import expect

from tests.browser.steps import expect_item, expect_tags, finish, fits_the_screen, piece, press
from tests.samples import span, utterance


def test_an_annotator_is_asked_only_for_what_a_label_lacks(labelling):
    records = [
        utterance("rain", "札幌の雨", intent="Weather"),
        utterance("way", "那覇まで", slots=[span(0, 2)]),
        utterance("whole", "奈良へ", intent="Route", slots=[span(0, 2)]),
        *(utterance(key, "はい") for key in ("yes1", "yes2")),
    ]
    page = labelling(records, role="researcher")
    screen = page.url.partition("#")[0]
    page.goto(f"/p/{screen.split('/')[4]}/items/bulk/?action=ask_rest")
    page.locator("form[method=post] button.primary").click()
    expect(page.locator(".notice.success")).to_be_visible()
    page.goto(screen)

    expect_item(page, "yes1")
    page.get_by_role("option", name="Weather").click()
    press(page, "Enter")

    expect_item(page, "rain")
    expect(page.locator("#chosen-intent")).to_have_text("Weather")
    expect(page.locator("#intents")).to_be_hidden()
    piece(page, "札幌").click()
    press(page, "1")
    press(page, "Enter")

    expect_item(page, "way")
    page.set_viewport_size({"width": 390, "height": 800})
    expect_tags(page, "B-city", "O")
    expect(page.locator("#slots")).to_be_hidden()
    page.get_by_role("option", name="Route").click()
    assert fits_the_screen(page)
    finish(page)

    assert [(each["intent"], each["slots"]) for each in page.export()] == [
        ("Weather", [span(0, 2)]),
        *[("Route", [span(0, 2)])] * 2,
        *[("Weather", [])] * 2,
    ]
