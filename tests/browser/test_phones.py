"""Every page on a phone. The addresses come from the routes, so a new page is covered without a word here."""

import re

from playwright.sync_api import expect, sync_playwright

from annotation.crowd.models import Worker
from tests.annotation.web.furnished import addresses, furnish
from tests.browser.conftest import launch

PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
TOO_WIDE = """() => {
  for (const folded of document.querySelectorAll("details:not(.menu)")) folded.open = true;
  return document.documentElement.scrollWidth > 390;
}"""


def pages_of(project, client):
    for name, address in addresses(project).items():
        if not name.startswith("api-") and name != "item-row":  # which is only a part of a page
            reply = client.get(address)
            if reply.status_code == 200 and reply["Content-Type"].startswith("text/html"):
                yield address


def check_the_screen(page):
    expect(page.locator("#screen")).to_be_visible()
    expect(page.locator(".count > span")).to_have_text(
        [re.compile(r"^\S+: 0$"), re.compile(r"^\S+: 50$")], use_inner_text=True
    )
    for button in page.locator(".bar button:visible").all():
        box = button.bounding_box()
        assert box["y"] > 600 and box["y"] + box["height"] <= 780 and min(box["width"], box["height"]) >= 44
    page.evaluate(
        """async () => {
          const check = { subject: "長い返事".repeat(20), given: "△", expected: "○", is_right: false };
          (await import("/static/annotation/feedback.js")).showFeedback({ checks: [check], explanation: "" });
        }"""
    )
    mark, dialog = page.locator("#checks .badge").bounding_box(), page.locator("#feedback").bounding_box()
    assert mark["x"] + mark["width"] <= dialog["x"] + dialog["width"] <= 390
    assert page.locator("#feedback").evaluate("each => each.scrollWidth <= each.clientWidth")


def test_no_page_scrolls_sideways_and_the_buttons_are_under_the_thumb(
    live_server, settings, load, browser_of, tmp_path, client
):
    visits = []
    for kind, locale in [("nlu", "ja"), ("ranking", "en-GB")]:
        project = furnish(kind, lambda *given, slug=kind: load(*given, slug=slug), tmp_path)
        researcher = browser_of(project)
        client.cookies.clear()
        client.force_login(Worker.objects.get(member__project=project).member.user)
        sessions = [each.cookies[settings.SESSION_COOKIE_NAME].value for each in (researcher, client)]
        visits.append((kind, locale, sessions, list(pages_of(project, researcher))))

    too_wide = []
    with sync_playwright() as playwright:  # only now: Django touches no database beside its event loop
        browser = launch(playwright)
        for kind, locale, (researcher, worker), pages in visits:
            assert len(pages) > 40
            page = browser.new_page(base_url=live_server.url, locale=locale, **PHONE)
            cookie = {"name": settings.SESSION_COOKIE_NAME, "url": live_server.url}
            page.context.add_cookies([cookie | {"value": worker}])
            page.goto(f"/p/{kind}/label/")
            check_the_screen(page)
            page.context.clear_cookies()  # or a campaign's link would sign the worker in again
            page.context.add_cookies([cookie | {"value": researcher}])
            for address in pages:
                assert page.goto(address).status == 200, address
                if page.evaluate(TOO_WIDE):
                    too_wide.append(address)
            page.close()
    assert too_wide == []
