import re

from playwright.sync_api import expect

from tests.browser.steps import fits_the_screen, go_to, press
from tests.samples import span, utterance

TYPO = "札幌の天機を教えて"


def voted(key, text, intent):
    votes = [{"annotator": name, "intent": intent, "slots": [span(0, 2, "place")]} for name in "abc"]
    return utterance(key, text, annotations=votes)


def test_a_typo_and_twenty_intents_among_2000_are_put_right_and_undone(site, demo_page):
    records = [voted(f"w{n}", f"京都の天気{n}", "Weather") for n in range(1900)]
    records += [voted(f"h{n}", f"那覇のホテル{n}", "Weather" if n % 5 == 0 else "Hotel") for n in range(99)]
    site.load("correcting", [*records, voted("typo", TYPO, "Weather")])
    site.token("demo-researcher", "correcting")
    before = site.export("correcting")
    page = demo_page("researcher")
    rows, busy = page.locator("#items > li"), page.locator("#items > [aria-busy]")

    page.goto("/p/correcting/items/?q=天機")
    # An edit inside a span asks first.
    press(page, "j", "e")
    page.get_by_role("textbox", name="Text").fill("札沼の天機を教えて")
    press(page, "Enter")
    expect(page.locator("#text-question")).to_have_text(re.compile("^The edit changes tagged words"))
    page.get_by_role("textbox", name="Text").fill("あの、札幌の天気を教えて")
    press(page, "Enter")
    expect(rows.locator(".open")).to_have_text("あの、札幌の天気を教えて")
    expect(rows.locator("mark")).to_have_text("札幌")

    page.get_by_label("Search texts and ids").fill("ほてる")
    page.get_by_role("combobox", name="Intent").select_option("Weather")
    expect(rows).to_have_count(20)
    page.wait_for_load_state()  # the rows are there before their script
    # Two where they stand, with no wait between the keys.
    press(page, "j", "i", "h", "o", "Enter", "j", "r", "j")
    expect(rows.locator(".intent button").nth(1)).to_have_text("Hotel")
    expect(busy).to_have_count(0)
    # Opening an item and coming back keeps the filter, the row and the ticks.
    press(page, "x", "Enter")
    page.get_by_role("link", name="Back to the list").click()
    expect(rows).to_have_count(18)
    expect(rows.first).to_be_focused()
    expect(rows.first.get_by_role("checkbox")).to_be_checked()
    # A slip in the slots, taken back at once.
    press(page, "s", "ArrowLeft", "1", "Enter")
    expect(rows.first.locator("mark")).to_have_count(2)
    press(page, "u")
    expect(rows.first.locator("mark")).to_have_count(1)
    # The others together.
    page.set_viewport_size({"width": 390, "height": 800})
    rows.first.get_by_role("checkbox").uncheck()
    rows.first.get_by_role("checkbox").check()
    rows.last.get_by_role("checkbox").click(modifiers=["Shift"])
    assert fits_the_screen(page)
    press(page, "i", "h", "Enter")
    expect(page.locator("#preview h2")).to_have_text("18 items will change")
    page.get_by_role("button", name="Set the intent").click()
    expect(page.get_by_text("Nothing matches.")).to_be_visible()

    after = site.export("correcting")
    assert {record["intent"] for record in after if "ホテル" in record["text"]} == {"Hotel"}
    assert (after[-1]["text"], after[-1]["slots"]) == ("あの、札幌の天気を教えて", [span(3, 5, "place")])
    assert [each["annotations"] for each in after[:-1]] == [each["annotations"] for each in before[:-1]]

    go_to(page, "Data", "Changes")
    undo = page.locator(".history").get_by_role("button", name="Undo", exact=True)
    for left in range(4, 0, -1):
        expect(undo).to_have_count(left)
        undo.first.click()
    expect(undo).to_have_count(0)
    assert site.export("correcting") == before
