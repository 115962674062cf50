import json

from playwright.sync_api import expect

from tests.samples import span, utterance


def test_a_filter_lives_in_the_address_and_downloads_what_it_finds(site, demo_page):
    voted = [{"annotator": name, "intent": "天気", "slots": []} for name in "abc"]
    records = [
        utterance("u1", "札幌のホテル", intent="予約", slots=[span(0, 2)], meta={"channel": "web"}),
        utterance("u2", "ホテルの天気", annotations=voted),
        utterance("u3", "明日の天気", intent="天気"),
    ]
    site.load("finding", records)
    site.token("demo-researcher", "finding")
    page = demo_page("researcher")
    page.goto("/p/finding/items/")
    page.get_by_label("Search texts and ids").fill("ほてる")
    page.get_by_role("combobox", name="Intent").select_option("天気")
    expect(page.locator("#items > li")).to_have_count(1)
    page.reload()
    expect(page.get_by_role("combobox", name="Intent")).to_have_value("天気")
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    address = page.url
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download these").click()
    assert [json.loads(line)["id"] for line in download.value.path().read_text().splitlines()] == ["u2"]
    page.goto(address)
    page.get_by_role("link", name="ホテルの天気").click()
    expect(page.locator("#sources tr")).to_have_count(3)
