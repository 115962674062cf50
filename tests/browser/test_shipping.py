"""From a list of names to a promotion that asks about its pinned cases."""

import json

from playwright.sync_api import expect

from tests.browser.steps import PHONE, fits_the_screen, go_to, press
from tests.samples import labelled_utterances, with_splits

NAMES = "slot,phrase,value\ncity,ヒタチノウシク,HU\ncity,京都,KYO\n"


def test_a_dictionary_a_threshold_and_pins_on_the_way_to_a_live_model(site, demo_page):
    records = with_splits(labelled_utterances(80))
    site.load("ship", [each | {"split": "dev"} if at >= 70 else each for at, each in enumerate(records)])
    site.token("demo-researcher", "ship")
    page = demo_page("researcher")

    def click(role, name):
        page.get_by_role(role, name=name).first.click()

    def upload(text):
        file = {"name": "駅.csv", "mimeType": "text/csv", "buffer": text.encode("cp932")}
        page.locator("#id_file").set_input_files(file)
        page.locator("button[name=add]").click()

    def say(text):
        page.get_by_label("Type an utterance").fill(text)
        press(page, "Enter")
        expect(page.locator("#prediction .utterance")).to_have_text(text)

    page.goto("/p/ship/")
    go_to(page, "Data", "Dictionaries")
    upload(NAMES + "city,\n")
    expect(page.locator("main")).to_contain_text("駅.csv line 4")
    upload(NAMES)
    expect(page.locator("#phrases tbody tr")).to_have_count(2)
    run = json.loads(site.run("train", "ship", "--model", "fast", "--set", "epochs=3", "--json"))["run"]

    go_to(page, "Models", "Playground")
    say("週末、ひたちのうしくまで行きたい")
    expect(page.locator("#prediction .value")).to_have_text("= HU")
    click("button", "Right? Pin it")
    say("ぬぽぺぎゅるる")
    expect(page.locator("#unsure")).to_be_visible()
    click("button", "Pin: must be unsure")
    expect(page.get_by_role("status")).to_contain_text("Pinned")

    click("link", "Set the threshold")
    page.locator("#coverage .point").first.click(force=True)
    expect(page.locator("#id_threshold")).to_be_focused()
    page.locator("#id_threshold").fill("0")
    press(page, "Enter")
    expect(page.locator("#now-coverage")).to_contain_text("100")

    click("link", "Promote")
    expect(page.locator("#pin-counts")).to_contain_text("breaks 1 and keeps 1")
    expect(page.get_by_role("button", name="Make it live", exact=True)).to_have_count(0)
    click("button", "Make it live anyway")
    expect(page.locator("#live-run")).to_have_text(f"#{run} fast")

    phone = demo_page("researcher", **PHONE)
    for address in ("nlu/dictionaries/", "pins/", f"runs/{run}/threshold/", f"runs/{run}/promote/"):
        phone.goto(f"/p/ship/{address}")
        assert fits_the_screen(phone), address
