"""What people do on the pages, for the tests to share."""

from playwright.sync_api import expect

PASSWORD = "plum-wine-4am"
PHONE = {"viewport": {"width": 375, "height": 720}, "is_mobile": True, "has_touch": True}


def go_to(page, section, name):
    """Through a researcher's menu."""
    page.locator(".tabs").get_by_role("link", name=section, exact=True).click()
    page.locator(".subtabs").get_by_role("link", name=name, exact=True).click()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_item(page, key):
    expect(page.locator("#screen")).to_have_attribute("data-item", key)
    expect(page.locator("#screen")).to_have_attribute("aria-busy", "false")


def finish(page, key="Enter"):
    """Save the last item."""
    press(page, key)
    expect(page.locator("#finished")).to_be_visible()


def piece(page, text):
    return page.locator(".piece .letters").filter(has_text=text)


def expect_tags(page, *tags):
    expect(page.locator(".piece .tag")).to_have_text(list(tags))


def expect_grades(page, grades):
    chosen = page.locator("#candidates [aria-checked=true]")
    expect(chosen).to_have_text(["○△×"["OTX".index(grade)] for grade in grades])


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
