"""Chromium against a real `marubatsu serve --demo`, with its workers."""

import json
import os
import re
import shutil
from itertools import count

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.steps import PASSWORD
from tests.installation import Installation

expect.set_options(timeout=30_000)

_numbers = count(1)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("site"))
    with installation.serving("--demo"):
        yield installation
    assert "Traceback" not in installation.log.read_text(), installation.log.read_text()


def launch(playwright):
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "Chromium is missing. `make test` installs it, or name one in CHROMIUM."
    return playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def chromium():
    """For one file only: while Playwright's event loop runs, Django refuses to touch a database."""
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def new_page(chromium, site):
    """A page in a browser profile of its own. A script error, a dialog or a blocked source fails the test."""
    contexts, faults = [], []

    def open_page(**options):
        contexts.append(chromium.new_context(**{"base_url": site.url, "locale": "en-GB"} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def demo_page(site, new_page):
    """Signed in with what `serve --demo` printed."""

    def sign_in(role, **options):
        page = new_page(**options)
        page.goto("/")
        page.fill("#id_username", f"demo-{role}")
        page.fill("#id_password", re.search(rf"demo-{role} with the password (\w+)", site.log.read_text())[1])
        page.keyboard.press("Enter")
        page.wait_for_url("/")
        return page

    return sign_in


@pytest.fixture
def labelling(site, new_page):
    """An annotator at the labelling screen of a new project. `page.export()` gives its records."""

    def begin(records, *options, role="annotator", **browser):
        slug = f"p{next(_numbers)}"
        site.load(slug, records, "--overlap", 1, *options)
        page = new_page(**browser)
        page.goto(
            json.loads(site.run("user", "add", f"user-{slug}", "--project", slug, "--role", role, "--json"))[
                "password_link"
            ]
        )
        page.fill("#id_new_password1", PASSWORD)
        page.fill("#id_new_password2", PASSWORD)
        page.keyboard.press("Enter")
        page.locator(f"a[href='/p/{slug}/']").click()
        if role == "researcher":  # who begins at the overview
            page.goto(f"/p/{slug}/label/")
        expect(page.locator("#screen")).to_be_visible()
        page.export = lambda: site.export(slug)
        return page

    return begin
