from playwright.sync_api import expect

from tests.browser.steps import expect_grades, finish, fits_the_screen, press
from tests.samples import context


def test_one_more_key_gives_a_reason_and_the_page_counts_it_for_its_system(site, labelling):
    page = labelling([context("c1", [{"system": name, "text": name} for name in "abcd"])])
    screen = page.url
    slug = screen.split("/")[4]
    site.token(f"user-{slug}", slug, "researcher")
    page.goto(f"/p/{slug}/ranking/reasons/")
    page.get_by_label("Ask for a reason").check()
    page.get_by_label("Offer Unreadable").uncheck()
    page.get_by_label("Name").last.fill("Too long")
    press(page, "Enter")
    expect(page.get_by_text("Saved.")).to_be_visible()

    page.goto(screen)
    expect(page.locator("#candidates p")).to_have_count(4)
    shown = page.locator("#candidates p").all_inner_texts()
    press(page, "3", "a", "2", "3", "c", "Control+z")  # the second gets none, and the third is taken back
    expect(page.locator(".reasons button")).to_have_count(17)
    page.set_viewport_size({"width": 390, "height": 720})
    assert fits_the_screen(page)
    page.get_by_role("button", name="Too long").click()
    press(page, "3", "a", "1")  # a ○ takes the reason away
    expect_grades(page, "XTXO")
    finish(page)
    given = {each["text"]: each["votes"][0].get("reason") for each in page.export()[0]["candidates"]}
    assert [given[text] for text in shown] == ["grammatical-error", None, "Too long", None]

    page.goto(f"/p/{slug}/ranking/reasons/")
    expect(page.locator("#reasons-table tbody th")).to_contain_text(["Bad grammar", "Too long"])
    assert fits_the_screen(page)
