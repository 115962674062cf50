"""Four systems, a fifth added late, reasons and a judge, to a LaTeX table that equals a count by hand."""

from playwright.sync_api import expect

from tests import samples
from tests.browser.steps import fits_the_screen, go_to, press

# What each system's reply to each of the 12 contexts deserves.
GRADES = {
    "gpt_large": "OOOOOOOOOOTO",
    "gpt_small": "OOTOXOOTOOTO",
    "baseline": "TXOTXTOXTTOX",
    "system_d": "XXXTXXXXOXXX",
    "late_50%": "OOOTOOOXOOOO",
}
*EARLY, LATE = GRADES
CONTEXTS = range(12)


def reply(name, at):
    return f"{list(GRADES).index(name)}番の{at}回目の返事です"


def upload(page, path):
    page.goto("/p/rivals/data/")
    page.get_by_label("Files").set_input_files(path)
    page.get_by_role("button", name="Upload").click()


def grade_all(page, names):
    """Only these systems' replies may be shown, and no name. Each × gets the first reason."""
    deserved = {reply(name, at): GRADES[name][at] for name in names for at in CONTEXTS}
    page.goto("/p/rivals/label/")
    texts, screen = page.locator("#candidates p"), page.locator("#screen")
    for _ in CONTEXTS:
        expect(screen).to_have_attribute("aria-busy", "false")
        expect(texts).to_have_count(len(names))
        shown = texts.all_inner_texts()
        assert not any(name in screen.inner_html() for name in GRADES)
        press(page, *"".join({"O": "1", "T": "2", "X": "3a"}[deserved.pop(text)] for text in shown), "Enter")
        expect(page.get_by_text(shown[0], exact=True)).to_be_hidden()
    expect(page.locator("#finished")).to_be_visible()


def latex_rows(page):
    with page.expect_download() as download:
        page.locator("#systems").get_by_role("link", name="LaTeX").click()
    lines = download.value.path().read_text().splitlines()
    return [[cell.partition(" {[}")[0] for cell in line.split(" & ")] for line in lines if " & " in line][1:]


def test_the_leaderboards_latex_table_equals_a_count_by_hand(site, demo_page, tmp_path):
    page = demo_page("researcher")
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name", exact=True).fill("rivals")
    page.get_by_label("Short name").fill("rivals")
    page.get_by_label("Reply ranking").check()
    page.get_by_role("button", name="Create").click()

    rows = [[f"c{at}", f"話題は{at}番です", *(reply(name, at) for name in EARLY)] for at in CONTEXTS]
    (tmp_path / "four.csv").write_text("\n".join(map(",".join, [["id", "context", *EARLY], *rows])))
    upload(page, tmp_path / "four.csv")
    page.get_by_label("People per item").fill("1")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("12 added")).to_be_visible()
    page.goto("/p/rivals/ranking/reasons/")
    page.get_by_label("Ask for a reason").check()
    page.get_by_role("button", name="Save").first.click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    grade_all(page, EARLY)

    rows = [[*row[:2], reply(LATE, at), LATE] for at, row in enumerate(rows)]
    (tmp_path / "fifth.csv").write_text(
        "\n".join(map(",".join, [["id", "context", "reply", "system"], *rows]))
    )
    upload(page, tmp_path / "fifth.csv")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("12 already there")).to_be_visible()
    grade_all(page, [LATE])

    go_to(page, "Systems", "Leaderboard")
    expect(page.locator("#leaderboard .point")).to_have_count(5)
    by_hand = [
        [r"gpt\_large", "12", "8.75", r"91.7\%", r"8.3\%", r"0.0\%"],  # (110 − 5) / 12
        [r"late\_50\%", "12", "7.08", r"83.3\%", r"8.3\%", r"8.3\%"],  # (100 − 5 − 10) / 12
        [r"gpt\_small", "12", "4.58", r"66.7\%", r"25.0\%", r"8.3\%"],  # (80 − 15 − 10) / 12
        ["baseline", "12", "$-$2.92", r"25.0\%", r"41.7\%", r"33.3\%"],  # (30 − 25 − 40) / 12
        [r"system\_d", "12", "$-$7.92", r"8.3\%", r"8.3\%", r"83.3\%"],  # (10 − 5 − 100) / 12
    ]
    assert latex_rows(page) == by_hand

    # People have graded every reply, so a judge that gives them all ○ must change nothing.
    flattery = [
        {"id": record["id"], "grades": {each["id"]: "O" for each in record["candidates"]}}
        for record in site.export("rivals")
    ]
    site.run("judge", "rivals", "kind", "--file", samples.write(tmp_path / "kind.jsonl", flattery))
    page.reload()
    page.get_by_label("Grades", exact=True).select_option("kind")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#systems h2")).to_contain_text("model-labelled grades of kind")
    assert latex_rows(page) == [[name, "12", *others] for name, *others in by_hand]

    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("#pairs-table a").first.click()
    expect(page.locator(".rivals p")).to_have_text(
        [reply(name, at) for at in (7, 3) for name in ("gpt_large", LATE)]
    )
    assert fits_the_screen(page)
    page.goto("/p/rivals/ranking/reasons/")
    expect(page.locator("#reasons-table tbody tr").first).to_contain_text("16")  # all the ×
