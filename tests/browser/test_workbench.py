from playwright.sync_api import expect

from tests.browser.test_loop import TRAINING


def test_a_chart_and_a_table_are_taken_away_and_a_dev_example_goes_to_review(demo_page):
    page = demo_page("researcher", color_scheme="dark")
    page.goto("/p/demo-assistant/nlu/dashboard/")
    expect(page.locator("#f1 .trace")).to_be_attached(timeout=TRAINING)

    def saved(control):
        with page.expect_download() as download:
            control.click()
        return download.value.path().read_bytes()

    svg = saved(page.locator("[data-save-chart=f1]", has_text="SVG"))
    assert svg.startswith(b"<svg") and b"fill: rgb(255, 255, 255)" in svg  # for paper, whatever the theme
    assert saved(page.locator("[data-save-chart=f1]", has_text="PNG")).startswith(b"\x89PNG")
    assert saved(page.locator("#slots").get_by_role("link", name="LaTeX")).startswith(rb"\begin{table}")

    page.locator(".figures a").first.click()
    expect(page.locator(".example").first).to_contain_text("True label")
    expect(page.get_by_role("button", name="Send to review")).to_have_count(0)
    page.get_by_role("link", name="dev", exact=True).click()
    page.get_by_role("button", name="Send to review").first.click()
    expect(page.locator("#example-1")).to_contain_text("Waiting for review")
