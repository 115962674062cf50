"""The whole loop in the browser alone, with the real workers."""

import json
import re

from playwright.sync_api import expect

from tests.browser.steps import (
    PASSWORD,
    PHONE,
    expect_item,
    expect_tags,
    finish,
    fits_the_screen,
    go_to,
    piece,
    press,
)
from tests.samples import (
    HOSTILE,
    context,
    labelled_contexts,
    labelled_utterances,
    span,
    utterance,
    with_splits,
    write,
)

TRAINING = 400_000  # milliseconds; a limit against hangs, with the demo's trainings ahead in the queue


def create_project(page, slug, task):
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name", exact=True).fill(slug)
    page.get_by_label("Short name").fill(slug)
    page.get_by_label(task).check()
    page.get_by_label("Guideline").fill("Be **fair**.")
    page.get_by_role("button", name="Create").click()


def upload(page, path, records):
    go_to(page, "Data", "Import and export")
    page.get_by_label("Files").set_input_files(write(path, records))
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text(f"{len(records)} added, 0 already there.")).to_be_visible()


def three_annotators(page, new_page, slug):
    go_to(page, "Project", "People")
    page.get_by_role("button", name="Make a link").click()
    link = page.locator("#link").input_value()
    for number in range(3):
        guest = new_page()
        guest.goto(link)
        guest.fill("#id_username", f"{slug}-{number}")
        for field in ("#id_password1", "#id_password2"):
            guest.fill(field, PASSWORD)
        guest.get_by_role("button", name="Join").click()
        expect_item(guest, "fresh")
        expect(guest.locator("#guideline strong")).to_have_text("fair")
        yield guest


def expect_tally(page, caption, number):
    """The overview shows only what a worker has computed, and refreshes itself."""
    go_to(page, "Project", "Overview")
    expect(page.get_by_role("row", name=caption).get_by_role("cell")).to_have_text(str(number))


def start_retrain(page, model, **params):
    go_to(page, "Models", "Runs")
    page.get_by_role("link", name="Start a retrain").click()
    page.get_by_role("link", name=model, exact=True).click()
    for name, value in params.items():
        page.fill(f"#id_{name}", str(value))
    page.get_by_role("button", name="Start").click()


def open_dashboard(page):
    expect(page.locator(".badge.done, .badge.failed")).to_have_text("Done", timeout=TRAINING)
    expect(page.get_by_role("row", name="Device")).to_contain_text(re.compile("cpu|cuda"))
    expect(page.locator("#loss .trace")).to_have_count(2)
    page.get_by_role("link", name="Open the dashboard").click()


def test_ranking(demo_page, new_page, tmp_path):
    page = demo_page("researcher")
    create_project(page, "chat", "Reply ranking")
    upload(
        page, tmp_path / "a.jsonl", [*with_splits(labelled_contexts(40)), context("fresh", 2, split="test")]
    )
    for guest, symbol in zip(three_annotators(page, new_page, "chat"), "○○△", strict=True):
        for text, chosen in [("返事0", symbol), ("返事1", "×")]:
            guest.get_by_role("radiogroup", name=text).get_by_role("radio", name=chosen).click()
        finish(guest, "Enter" if symbol == "○" else "p")
    expect_tally(page, "Candidates with a score", 122)

    go_to(page, "Data", "Items")
    page.get_by_role("searchbox").first.fill("fresh")
    press(page, "Enter")
    page.get_by_role("link", name="話題はfreshです").click()
    expect(page.get_by_role("row", name="返事0")).to_contain_text(re.compile(r"○○△\s+5.00\s+Correct"))

    start_retrain(page, "lstm-encoder", epochs=2)
    open_dashboard(page)
    expect(page.locator("#map .legendtext")).to_have_text([re.compile(r"#\d+ lstm-encoder"), "Random order"])
    expect(page.get_by_text("Test contexts measured: 11")).to_be_visible()
    page.get_by_role("searchbox").first.fill("fresh")
    press(page, "Enter")
    expect(page.locator("#rank-table").get_by_role("row", name="返事0")).to_contain_text("0.67")

    go_to(page, "Project", "Settings")
    page.get_by_label("Votes needed").fill("4")
    page.get_by_role("button", name="Save").click()
    expect_tally(page, "Candidates with too few votes", 122)


def test_nlu(demo_page, new_page, tmp_path):
    page = demo_page("researcher")
    create_project(page, "assistant", "Intents and slots")
    go_to(page, "Data", "Intents and slots")
    for kind, names in [("intent", "Weather: 天気\nRoute"), ("slot", "city\ndate")]:
        page.fill(f"#id_{kind}-names", names)
        page.get_by_role("button", name=f"Add {kind}s").click()
    page.get_by_role("link", name="city").click()
    page.get_by_label("Weather").check()
    page.get_by_role("button", name="Save").click()
    odd = utterance("odd", intent="Route", slots=[span(0, 2, "<b>x</b>"), span(3, 5, HOSTILE)], split="test")
    upload(
        page,
        tmp_path / "a.jsonl",
        [*with_splits(labelled_utterances(40)), odd, utterance("fresh", split="test")],
    )

    for guest in three_annotators(page, new_page, "assistant"):
        guest.keyboard.type("天気")
        press(guest, "Enter")
        piece(guest, "札幌").click()
        press(guest, "1")
        guest.get_by_role("option", name="Route").click()  # which does not allow a city
        expect_tags(guest, "O", "O", "O")
        expect(guest.get_by_role("option", name="city")).to_have_count(0)
        press(guest, "u")
        expect_tags(guest, "B-city", "O", "O")
        finish(guest)
    expect_tally(page, "Agreed spans", 83)

    start_retrain(page, "attention-rnn", epochs=1000, patience=1000)
    expect(page.locator("#loss .trace")).to_have_count(2, timeout=TRAINING)
    expect(page.get_by_text(re.compile(r"at most [\d:]+ left"))).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".badge.cancelled")).to_be_visible()

    start_retrain(page, "attention-rnn", epochs=3)
    open_dashboard(page)
    expect(page.locator(".figures dt")).to_have_text(["Intent accuracy", "Slot F1", "Exact match"])
    names = ["city", "date", "<b>x</b>", HOSTILE]
    expect(page.locator("#slots tbody th")).to_have_text(names)
    expect(page.locator("#f1 .ytick")).to_have_count(4)
    assert sorted(page.locator("#f1 .ytick").all_text_contents()) == sorted(names)
    page.locator("#slots").get_by_role("link", name="Support").click()
    expect(page.locator("#slots tbody td:last-child")).to_have_text(["1", "1", "10", "11"])

    go_to(page, "Data", "Import and export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    fresh = json.loads(download.value.path().read_text().splitlines()[-1])
    assert (fresh["intent"], fresh["slots"], len(fresh["annotations"])) == ("Weather", [span(0, 2)], 3)


def test_word_vectors_are_made_and_the_paper_is_reproduced_with_them(demo_page, tmp_path):
    page = demo_page("researcher")
    create_project(page, "paper", "Intents and slots")
    upload(page, tmp_path / "a.jsonl", with_splits(labelled_utterances(40)))
    go_to(page, "Models", "Runs")
    page.get_by_role("link", name="Word vectors").click()
    (tmp_path / "corpus.txt").write_text("札幌の天気は晴れ\n仙台の天気は雨\n" * 5, encoding="cp932")
    page.fill("#id_train-name", "weather")
    page.get_by_label("Corpus", exact=True).set_input_files(tmp_path / "corpus.txt")
    page.get_by_role("button", name="Train", exact=True).click()
    page.get_by_role("link", name="weather").click(timeout=TRAINING)
    page.get_by_role("searchbox").first.fill("札幌")
    press(page, "Enter")
    expect(page.locator("#neighbours tr")).to_have_count(6)

    go_to(page, "Models", "Runs")
    page.get_by_role("link", name="Reproduce the paper").click()
    page.get_by_label("Word vectors").select_option(label="weather")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#methods tbody th")).to_have_text(["random", "word2vec"], timeout=TRAINING)
    expect(page.locator("#slots_by_intent").get_by_role("row", name="Weather-city")).to_be_visible()


def test_the_demo_has_work_waiting_and_dashboards_that_fill_by_themselves(demo_page):
    visitor, researcher = demo_page("annotator", locale="ja"), demo_page("researcher", **PHONE)
    for slug, kind in [("demo-chat", "ranking"), ("demo-assistant", "nlu")]:
        visitor.goto(f"/p/{slug}/")
        expect(visitor.locator("#screen")).to_be_visible()
        expect(visitor.get_by_text("合成データ", exact=True)).to_be_visible()
        researcher.goto(f"/p/{slug}/{kind}/dashboard/")
        expect(researcher.locator(".chart .trace").first).to_be_attached(timeout=TRAINING)
        assert fits_the_screen(researcher)
    visitor.get_by_role("button", name="English").click()
    expect(visitor.get_by_text("Synthetic data")).to_be_visible()
