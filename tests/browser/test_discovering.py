from playwright.sync_api import expect

from tests.nlu.discovery.test_discover import MUSIC, TEXTS
from tests.samples import utterance


def test_raw_lines_are_grouped_named_and_searched(site, demo_page):
    site.load("raw", [utterance(f"u{n}", text, split="train") for n, text in enumerate(TEXTS)])
    site.token("demo-researcher", "raw")
    page = demo_page("researcher", viewport={"width": 390, "height": 700})
    page.goto("/p/raw/")
    page.locator("#next").get_by_role("link", name="Discover").click()
    page.get_by_label("Groups").fill("3")
    page.get_by_label("Use the pretrained encoder").uncheck()
    page.get_by_role("button", name="Group the utterances").click()
    expect(page.locator(".group")).to_have_count(3, timeout=120_000)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.get_by_role("link", name="天気").click()
    lines = page.locator(".lines label")
    lines.nth(7).click()
    lines.nth(9).click(modifiers=["Shift"])
    expect(page.locator("#naming output")).to_have_text("7")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_label("Intent").fill("天気")
    page.keyboard.press("Enter")
    expect(page.locator(".notice.success")).to_contain_text("7 items were changed.")
    expect(lines).to_have_count(len(MUSIC))
    assert [record.get("intent") for record in site.export("raw")].count("天気") == 7

    page.goto("/p/raw/items/")
    page.get_by_label("Similar to").fill("音楽を再生")
    page.keyboard.press("Enter")
    expect(page.locator("#items > li").first).to_contain_text("の曲を再生して")
    page.get_by_role("link", name=MUSIC[3]).click()
    page.get_by_role("link", name="Find similar").click()
    expect(page.locator("#items > li").first).to_contain_text(MUSIC[3])
