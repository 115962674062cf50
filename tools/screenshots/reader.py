"""Someone with a shell and a browser, who does what a page of the manual says."""

import io
import os
import re
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import Browser, Page

from tools.tutorials import DOCS, TUTORIALS, scripts

PATIENCE = 120_000
TRAINING = 600_000
WIDTH = 1040


class Reader:
    def __init__(self, browser: Browser, folder: Path, url: str, printed: str) -> None:
        self.browser, self.folder, self.url, self.printed = browser, folder, url, printed
        self.page = self.window()

    def window(self, **options: Any) -> Page:
        """A private one."""
        usual: dict[str, Any] = {
            "base_url": self.url,
            "locale": "en-GB",
            "viewport": {"width": WIDTH, "height": 800},
        }
        page = self.browser.new_context(**usual | options).new_page()
        page.set_default_timeout(PATIENCE)
        return page

    def found(self, pattern: str) -> str:
        return re.findall(pattern, self.printed)[0]

    def set_password(self) -> None:
        self.page.goto(self.found(r"three days: http://[^/]+(\S+)"))
        for field in self.page.locator("input[type=password]").all():
            field.fill("plum-wine-4am")
        self.press("Save")

    def press(self, name: str) -> None:
        button, link = (self.page.get_by_role(role, name=name, exact=True) for role in ("button", "link"))
        self.page.locator("main").locator(button.or_(link)).first.click()

    def open(self, *names: str) -> None:
        """A section of the menu, and perhaps one of its pages."""
        for row, name in zip((".tabs", ".subtabs"), names, strict=False):
            self.page.locator(row).get_by_role("link", name=name, exact=True).click()

    def shoot(
        self,
        name: str,
        height: int,
        ready: str,
        *,
        act: Callable[[Page], None] | None = None,
        scroll_to: str = "html",
    ) -> None:
        """The present address in each language, once `ready` is on it."""
        for locale, suffix in (("en-GB", ""), ("ja", ".ja")):
            size = {"width": WIDTH, "height": height}
            page = self.window(locale=locale, viewport=size, storage_state=self.page.context.storage_state())
            page.goto(self.page.url)
            if act:
                act(page)
            page.locator(ready).first.wait_for(state="attached", timeout=TRAINING)
            page.locator(scroll_to).evaluate("(part) => part.scrollIntoView()")
            image = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
            few_colours = image.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
            few_colours.save(DOCS / "images" / f"{name}{suffix}.png", optimize=True)
            page.context.close()


@contextmanager
def serving(browser: Browser, home: Path, *options: str, printed: str = "") -> Iterator[Reader]:
    """On a free port, until Ctrl-C."""
    server = subprocess.Popen(
        ["marubatsu", "serve", "--port", "0", *options],
        env=os.environ | {"MARUBATSU_HOME": str(home)},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        assert server.stdout
        greeting = ""
        while "Ctrl-C" not in greeting and (line := server.stdout.readline()):
            greeting += line
        reader = Reader(browser, home.parent, re.findall(r"http://[\d.:]+", greeting)[0], printed + greeting)
        try:
            yield reader
        except Exception:
            print(f"Stuck at {reader.page.url}:\n{reader.page.inner_text('body')}")
            raise
    finally:
        for context in browser.contexts:
            context.close()
        os.killpg(server.pid, signal.SIGINT)
        server.wait()


@contextmanager
def following(tutorial: str, browser: Browser, scratch: Path) -> Iterator[Reader]:
    """Runs its commands around the steps in the browser, which begin in its project."""
    before, after = scripts(TUTORIALS / f"{tutorial}.md")
    printed = shell(f"{before}echo $MARUBATSU_HOME", scratch)
    home = Path(printed.splitlines()[-1])
    with serving(browser, home, printed=printed) as reader:
        reader.set_password()
        reader.page.locator("a.card").click()
        yield reader
    shell(f"export MARUBATSU_HOME='{home}'\n{after}", home.parent)


def shell(script: str, folder: Path) -> str:
    done = subprocess.run(["sh", "-exc", script], cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
    print(done.stdout, flush=True)
    return done.stdout
