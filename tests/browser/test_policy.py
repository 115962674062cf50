"""The content security policy, in a browser. The pages with charts meet it in the other tests."""

import pytest
from playwright.sync_api import Error, expect


def test_the_api_manual_works_under_it_and_an_injected_script_does_not(demo_page):
    page = demo_page("researcher")
    page.goto("/api/")
    expect(page.locator(".opblock").first).to_be_visible()

    unwatched = page.context.new_page()  # the fixture fails a test on whose own page something is blocked
    unwatched.goto("/")
    with pytest.raises(Error, match="Content Security Policy"):
        unwatched.add_script_tag(content="document.title = 'ran'")
    assert unwatched.title() != "ran"
