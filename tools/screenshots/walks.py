"""The steps in the browser, in the order and with the words of the README and the tutorials."""

import json
import re
from collections import Counter
from itertools import accumulate
from pathlib import Path

from playwright.sync_api import Browser, Page, expect

from annotation.core import Json
from nlu.demo import log
from ranking.demo import chat
from tools.screenshots.reader import TRAINING, Reader, following, serving, shell

READY = "#screen[aria-busy=false]"


def demo(browser: Browser, scratch: Path) -> None:
    with serving(browser, scratch / "demo", "--demo") as reader:
        page = reader.page
        page.goto("/")
        page.fill("#id_username", "demo-researcher")
        page.fill("#id_password", reader.found(r"demo-researcher with the password (\w+)"))
        page.keyboard.press("Enter")
        expect(page.get_by_text("Synthetic data")).to_have_count(4)
        page.goto("/p/demo-log/")
        expect(page.locator("#next")).to_have_attribute("data-step", "discover")
        page.goto("/p/demo-systems/")
        reader.open("Systems", "Leaderboard")
        expect(page.locator("#leaderboard .point")).to_have_count(4)

        page.goto("/p/demo-chat/label/")
        page.wait_for_selector(READY)
        for key in _keys(page)[:8]:
            page.keyboard.press(key)
        reader.shoot("grading", 680, READY)


def own_data(browser: Browser, scratch: Path) -> None:
    home = scratch / "own"
    printed = shell(f"MARUBATSU_HOME='{home}' marubatsu user add me --admin", scratch)
    (scratch / "own.csv").write_text("発話,意図\n明日の天気は？,天気\n母に電話して,電話\n", encoding="cp932")
    with serving(browser, home, printed=printed) as reader:
        page = reader.page
        reader.set_password()
        reader.press("New project")
        page.get_by_label("Name", exact=True).fill("Mine")
        page.get_by_label("Short name").fill("mine")
        page.get_by_label("Intents and slots").check()
        reader.press("Create")
        reader.press("Upload records")
        page.get_by_label("Files").set_input_files(scratch / "own.csv")
        reader.press("Upload")
        reader.press("Import")
        expect(page.get_by_text("2 added")).to_be_visible()


def log_to_model(browser: Browser, scratch: Path) -> None:
    right = {line["text"]: line for line in log.labelled()}
    with following("log-to-model", browser, scratch) as reader:
        page = reader.page
        reader.open("Data", "Discover")
        page.get_by_label("Groups").fill("15")
        page.get_by_label("Use the pretrained encoder").uncheck()
        reader.press("Group the utterances")
        expect(page.locator(".group")).to_have_count(15, timeout=TRAINING)
        reader.shoot("discover", 680, ".group")
        page.locator(".group a").first.click()
        for _ in range(15):
            _name_group(page, right)

        reader.open("Project", "Overview")
        reader.press("Label these test items next")
        reader.open("Labelling")
        is_shot = False
        for _ in range(50):
            _tag(page, right)
            if not is_shot and page.is_visible("#intent-given") and page.locator("#message:visible").count():
                reader.shoot("queue", 600, READY)
                is_shot = True
            _save(page)
        assert is_shot, "the dictionary tagged nothing"

        reader.open("Models", "Runs")
        reader.press("Start a retrain")
        reader.press("Start")
        page.get_by_role("link", name="Promote", exact=True).wait_for(timeout=TRAINING)
        reader.press("Promote")
        reader.press("Make it live")
        reader.open("Models", "Playground")
        reader.shoot("playground", 520, "#prediction :text('HAKODATE')", act=_ask_about_hakodate)


def systems_to_leaderboard(browser: Browser, scratch: Path) -> None:
    with following("systems-to-leaderboard", browser, scratch) as reader:
        page = reader.page
        reader.open("Labelling")
        for _ in range(3):
            _grade(page)
        reader.open("Data", "Import and export")
        page.get_by_label("Files").set_input_files(reader.folder / "votes.csv")
        reader.press("Upload")
        reader.press("Import")
        expect(page.get_by_text("40 already there")).to_be_visible()
        reader.open("Systems", "Leaderboard")
        reader.shoot("leaderboard", 680, "#leaderboard .point", scroll_to="#systems")
        pair = page.locator("#pairs-table tbody tr").first
        expect(pair).to_contain_text(re.compile("proposed.*baseline.*Could be chance", re.S))
        pair.get_by_role("link").click()
        expect(page.locator(".rivals").first).to_be_visible()


def paid_campaign(browser: Browser, scratch: Path) -> None:
    with following("paid-campaign", browser, scratch) as reader:
        page = reader.page
        reader.open("Quality", "Gold")
        reader.press("Choose from the labelled items")
        for use, rows in {
            "Practice": [0],
            "Qualification test": [1, 2],
            "Hidden gold": [*range(3, 12)],
        }.items():
            _make_gold(reader, use, rows)
        reader.open("Data", "Personal details")
        reader.press("Mask")

        reader.open("Project", "Campaigns")
        reader.press("New campaign")
        fields = {"Name": "Rehearsal", "Pay per item": "15", "Total budget": "3000", "Items per worker": "6"}
        for label, value in fields.items():
            page.get_by_label(label, exact=True).fill(value)
        reader.press("Save")
        reader.press("Launch")

        worker = reader.window()
        worker.goto(page.get_by_label("Entry link").input_value())
        worker.get_by_role("button", name="I agree").click()
        for _ in range(6):
            _grade(worker)
        page.get_by_label("Paste the codes").fill(f"{worker.inner_text('#code')}\nMB-2222-2222")
        reader.press("Check the codes")
        expect(page.locator("#sheet tbody tr")).to_have_text(
            [re.compile(r"Matched.* 90\s.*Approve", re.S), re.compile("Unknown code")]
        )
        reader.shoot("campaign", 640, "#totals", scroll_to="#sheet")


def _name_group(page: Page, right: dict[str, Json]) -> None:
    lines = page.locator(".lines label")
    lines.first.wait_for()
    intents = [right[text]["intent"] for text in lines.locator("span:not(.badge)").all_inner_texts()]
    [(name, _)] = Counter(intents).most_common(1)
    for line, intent in zip(lines.all(), intents, strict=True):
        if intent != name:
            line.click()
    page.get_by_label("Intent").fill(name)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def _tag(page: Page, right: dict[str, Json]) -> None:
    page.wait_for_selector(READY)
    pieces = page.locator(".piece .letters")
    words = pieces.all_text_contents()
    label, ends = right["".join(words)], list(accumulate(map(len, words)))
    if page.inner_text("#chosen-intent") != label["intent"]:
        page.get_by_label("Search intents").fill(label["intent"][:3])
        page.keyboard.press("Enter")
    for slot in label["slots"]:
        within = [at for at, end in enumerate(ends) if slot["start"] < end <= slot["end"]]
        if page.locator(".piece .tag").nth(within[0]).inner_text() != f"B-{slot['label']}":
            pieces.nth(within[0]).hover()
            page.mouse.down()
            pieces.nth(within[-1]).hover()
            page.mouse.up()
            page.locator("#slot-list").get_by_text(slot["label"]).click()


def _ask_about_hakodate(page: Page) -> None:
    page.fill(".say [name=text]", "函館の天気はどう？")
    page.keyboard.press("Enter")


def _make_gold(reader: Reader, use: str, rows: list[int]) -> None:
    for row in rows:
        reader.page.locator("#items .tick input").nth(row).check()
    reader.page.get_by_text("More actions").click()
    reader.press("Make gold")
    reader.page.locator("#id_use").select_option(label=use)
    reader.press("Preview")
    reader.press("Make gold")
    reader.page.wait_for_selector("#items")


def _keys(page: Page) -> list[str]:
    """○ for a reply that was written for this chat, △ for a generic one or one on its topic, and else ×."""
    shown, everything = page.inner_text("#screen"), list(chat.all_exchanges())
    here = max((each for each in everything if each.turns[-1] in shown), key=lambda each: len(each.turns))
    near = {text for each in everything if each.topic == here.topic for text in each.replies}
    return [
        "1" if text in here.replies else "2" if text in near or text in chat.DATA["generic"] else "3"
        for text in page.locator("#candidates p").all_inner_texts()
    ]


def _grade(page: Page) -> None:
    page.wait_for_selector(READY)
    for key in _keys(page):
        page.keyboard.press(key)
    _save(page)


def _save(page: Page) -> None:
    item = page.get_attribute("#screen", "data-item")
    page.keyboard.press("Enter")
    page.locator(f"#end, #feedback[open], {READY}:not([data-item={json.dumps(item)}])").first.wait_for()
    if page.locator("#feedback[open]").count():
        page.keyboard.press("Enter")


WALKS = {
    "demo": demo,
    "own-data": own_data,
    "log-to-model": log_to_model,
    "systems-to-leaderboard": systems_to_leaderboard,
    "paid-campaign": paid_campaign,
}
