"""A sheet as Japanese Excel saves it, from the upload to the labelling screen and out again."""

import re

from playwright.sync_api import expect

from tests.browser.steps import expect_item, expect_tags, finish, piece, press

SHEET = (
    "窓口の問い合わせ一覧,,,\r\n"
    ",,,\r\n"
    "ID,お問い合わせ,意図,スロット\r\n"
    "q1,髙橋さん①は札幌へ,Route,city=札幌\r\n"
    "q2,仙台まで行きたい,,\r\n"
)


def test_a_cp932_sheet_goes_from_upload_to_labelling(demo_page, tmp_path):
    page = demo_page("researcher")
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name", exact=True).fill("sheet")
    page.get_by_label("Short name").fill("sheet")
    page.get_by_label("Intents and slots").check()
    page.get_by_role("button", name="Create").click()

    (tmp_path / "問い合わせ.csv").write_bytes(SHEET.encode("cp932"))
    page.goto("/p/sheet/data/")
    page.get_by_label("Files").set_input_files(tmp_path / "問い合わせ.csv")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("Shift_JIS (CP932)")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("No column is recognised as “text”")
    expect(page.get_by_role("button", name="Import")).to_be_disabled()

    page.get_by_label("お問い合わせ").select_option("text")
    expect(page.locator("#records .words").first).to_have_text("髙橋さん①は札幌cityへ")
    expect(page.locator("#records mark")).to_have_text(["札幌city"])
    expect(page.locator("#labels")).to_contain_text("Route")
    page.get_by_label("People per item").fill("1")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("2 added, 0 already there.")).to_be_visible()

    page.goto("/p/sheet/label/")
    expect_item(page, "q2")
    page.get_by_text("Route", exact=True).first.click()
    piece(page, "仙台").click()
    press(page, "1")
    expect_tags(page, "B-city", "O", "O", "O")
    finish(page)

    page.goto("/p/sheet/data/")
    page.get_by_label("Format").select_option("conll")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "仙台\tB-city\nまで\tO\n" in download.value.path().read_text()
    expect(page.get_by_text(re.compile("own answers left out.*: 1"))).to_be_visible()

    page.get_by_text("Undo", exact=True).click()
    page.get_by_role("button", name="Remove all").click()
    expect(page.get_by_text("can no longer be undone")).to_be_visible()
