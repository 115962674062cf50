import json

from playwright.sync_api import expect

from tests.browser.steps import expect_tags, press
from tests.installation import wait_until
from tests.samples import CITIES, labelled_utterances, span, utterance


def test_enter_confirms_what_the_model_filled_in(labelling, site):
    cities = [city for city in CITIES if len(city) == 2]
    waiting = [utterance(city, f"来週、{city}の天気は", split="train") for city in cities]
    page = labelling([*labelled_utterances(60), *waiting])
    slug = page.url.split("/")[4]
    site.run("user", "add", f"user-{slug}", "--project", slug, "--role", "researcher")  # to see the page
    run = json.loads(site.run("train", slug, "--model", "attention-rnn", "--set", "epochs=6", "--json"))[
        "run"
    ]

    def is_filled_in():
        return "Suggestions made" in page.request.get(f"/p/{slug}/assistance/").text()

    wait_until(is_filled_in)
    # The first item was handed out before there was a model, and a fifth of the others get no suggestion.
    screen = page.locator("#screen")
    while not page.get_by_text("A model filled this in").is_visible():
        shown = screen.get_attribute("data-item")
        page.click("#skip")
        expect(screen).not_to_have_attribute("data-item", shown)
    expect(page.locator("#chosen-intent")).to_have_text("Weather")
    expect_tags(page, "B-date", "O", "B-city", "O", "O", "O")
    press(page, "Enter")
    expect(page.locator("#done")).to_have_text("1")
    [confirmed] = (record for record in page.export() if "annotations" in record)
    assert (confirmed["intent"], confirmed["slots"]) == ("Weather", [span(0, 2, "date"), span(3, 5)])
    page.goto(f"/p/{slug}/assistance/")
    expect(page.get_by_role("link", name=f"#{run} attention-rnn")).to_be_visible()
