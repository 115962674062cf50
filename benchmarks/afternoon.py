"""`python -m benchmarks.afternoon TRAIN DEV`: from 20,000 raw lines to a live intent model, in a browser.

The corpus's intents stand in for the researcher, who therefore never errs about a line that they read.
"""

import argparse
import csv
import json
import os
import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Page, expect, sync_playwright

from annotation.files.jsonl import read_jsonl
from benchmarks import site
from benchmarks.predicting import MARUBATSU, run

LINES, READ, TRUSTED = 20_000, 20, 18
PATIENCE = 3_600_000  # milliseconds


def raw_log(texts: list[str], lines: int) -> list[str]:
    """Every text once, and copies of which a few texts have many."""
    draw = random.Random(0)
    draw.shuffle(texts)
    weights = [1 / (rank + 20) for rank in range(len(texts))]
    return draw.sample(texts + draw.choices(texts, weights, k=lines - len(texts)), lines)


class Researcher:
    def __init__(self, page: Page, truth: dict[str, str], pictures: Path | None) -> None:
        self.page, self.truth, self.pictures = page, truth, pictures
        self.effort, self.intents = Counter[str](), set[str]()

    def press(self, name: str, role: str = "button") -> None:
        self.page.get_by_role(role, name=name).first.click()  # type: ignore[arg-type]

    def note(self, stage: str) -> None:
        print(stage, dict(self.effort), f"CPU {site.cpu_seconds():.0f} s", flush=True)
        if self.pictures:
            self.page.screenshot(path=self.pictures / f"{stage}.png")

    def begin(self, password_link: str) -> None:
        self.page.goto(password_link)
        for field in ("#id_new_password1", "#id_new_password2"):
            self.page.fill(field, "one long afternoon")
        self.page.keyboard.press("Enter")
        self.press("New project", "link")
        for field in ("Name", "Short name"):
            self.page.get_by_label(field, exact=True).fill("p")
        self.page.get_by_label("Intents and slots").check()
        self.press("Create")

    def upload(self, path: Path) -> None:
        self.page.goto("settings/")
        self.page.get_by_label("People per item").fill("1")
        self.press("Save")
        self.page.goto("data/")
        self.page.get_by_label("Files").set_input_files(path)
        self.press("Upload")
        self.page.get_by_role("button", name="Import", exact=True).click()
        expect(self.page.get_by_text("added,")).to_be_visible(timeout=PATIENCE)
        self.page.goto("./")
        self.note("imported")

    def discover(self) -> None:
        self.press("Discover", "link")
        self.press("Group the utterances")
        self.page.locator(".group").first.wait_for(timeout=PATIENCE)
        self.note("grouped")
        self.page.locator(".group a").first.click()
        while self.page.locator("#naming, #left").first.get_attribute("id", timeout=PATIENCE) == "naming":
            self.name_group()
        self.note("named")

    def name_group(self) -> None:
        """Read the first lines. If nearly all agree, trust the others, and else untick those as one run."""
        boxes = self.page.locator(".lines input")
        read = [
            self.truth[text] for text in self.page.locator(".lines input + span").all_text_contents()[:READ]
        ]
        [(intent, agreeing)] = Counter(read).most_common(1)
        for at in (at for at, each in enumerate(read) if each != intent):
            boxes.nth(at).click()
        if agreeing < TRUSTED and (count := boxes.count()) > READ:
            boxes.nth(READ).click()
            if count > READ + 1:
                boxes.last.click(modifiers=["Shift"])
            self.effort["runs unticked"] += 1
        self.effort.update(
            {"groups named": 1, "strays unticked": len(read) - agreeing, "lines read": len(read)}
        )
        self.intents.add(intent)
        self.page.get_by_label("Intent").fill(intent)
        if self.effort["groups named"] == 3:
            self.note("naming")
        with self.page.expect_navigation():
            self.page.keyboard.press("Enter")

    def label(self, count: int, sort: str) -> None:
        screen = self.page.locator("#screen")
        self.page.goto("label/")
        for _ in range(count):
            expect(screen).to_have_attribute("aria-busy", "false")
            key = screen.get_attribute("data-item")
            assert key
            if (intent := self.truth[key]) not in self.intents:
                self.add_intent(intent)
            self.page.get_by_label("Search intents").fill(intent)
            self.page.keyboard.press("Enter")
            self.page.keyboard.press("Enter")
            expect(screen).not_to_have_attribute("data-item", key)
            self.effort[sort] += 1
        self.note(sort)

    def add_intent(self, intent: str) -> None:
        self.page.goto("nlu/labels/")
        self.page.fill("#id_intent-names", intent)
        self.press("Add intents")
        self.page.goto("label/")
        self.intents.add(intent)
        self.effort["intents added"] += 1

    def label_the_test_sample(self, count: int) -> None:
        self.page.goto("./")
        print(self.page.locator("#precision .heading").first.inner_text(), flush=True)
        self.press("Label these test items next")
        self.label(count, "test labels")

    def train_and_promote(self) -> None:
        self.page.goto("./")
        self.note("overview")
        self.press("Start a retrain", "link")
        self.page.get_by_role("link", name="fast", exact=True).click()
        self.press("Start")
        expect(self.page.locator(".badge.done, .badge.failed").first).to_have_text("Done", timeout=PATIENCE)
        self.press("Promote", "link")
        self.press("Make it live")
        self.page.goto("./")
        print(self.page.locator("section", has_text="Newest model").inner_text())
        self.note("live")


def records(*arguments: object) -> list[dict[str, str]]:
    output = subprocess.run([*MARUBATSU, *map(str, arguments)], check=True, stdout=subprocess.PIPE).stdout
    return [json.loads(line) for line in output.splitlines()]


def report(truth: dict[str, str], dev: Path) -> None:
    labelled = [each for each in records("export", "p", "--split", "train") if "intent" in each]
    texts = {each["text"]: each["intent"] == truth[each["text"]] for each in labelled}
    right = sum(texts.values()) / len(texts)
    print(f"Training items: {len(labelled)}, with {len(texts)} texts, {right:.3f} right")
    pairs = list(zip(records("predict", "p", dev), read_jsonl(dev), strict=True))
    right = sum(said["intent"] == row["intent"] for said, row in pairs) / len(pairs)
    print(f"Accuracy on {dev.name}: {right:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--lines", type=int, default=LINES)
    parser.add_argument("--pictures", type=Path, help="a folder for a screenshot of each stage")
    options = parser.parse_args()
    truth = {row["text"]: row["intent"] for row in read_jsonl(options.train)}
    lines = [(f"line-{number}", text) for number, text in enumerate(raw_log(list(truth), options.lines))]
    truth |= {key: truth[text] for key, text in lines}
    with site.installation(postgres=False) as home:
        with (home / "log.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *lines])
        link = run("user", "add", "researcher", "--admin")["password_link"]
        with site.serving() as url, sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
            )
            page = browser.new_context(base_url=f"{url}/p/p/", locale="en-GB").new_page()
            page.set_default_timeout(300_000)
            expect.set_options(timeout=300_000)
            researcher = Researcher(page, truth, options.pictures)
            try:
                researcher.begin(urlsplit(link).path)
                researcher.upload(home / "log.csv")
                researcher.discover()
                researcher.label(options.lines // 100, "training labels")
                researcher.label_the_test_sample(options.lines // 50)
                researcher.train_and_promote()
            finally:
                researcher.note("end")
        report(truth, options.dev)


if __name__ == "__main__":
    main()
