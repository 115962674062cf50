"""A researcher hires strangers: one careful, one careless."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import PHONE, fits_the_screen, go_to, press
from tests.samples import context, votes

GRADES = "OOOXX"
TEXTS = [{"text": f"{'良い' if grade == 'O' else '悪い'}返事{index}"} for index, grade in enumerate(GRADES)]
AGREED = [text | {"votes": votes(grade * 3)} for text, grade in zip(TEXTS, GRADES, strict=True)]


def launch_campaign(page, **settings):
    go_to(page, "Project", "Campaigns")
    page.get_by_role("link", name="New campaign").click()
    for field, value in settings.items():
        page.fill(f"#id_{field}", str(value))
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Launch").click()
    expect(page.get_by_text("Taking workers")).to_be_visible()


@pytest.fixture
def hire(labelling, site):
    """Give the researcher's page, at a campaign that was made and launched on it."""

    def launch(gold, items_per_worker):
        known = [context(f"g{number}", AGREED) for number in range(len(gold))]
        page = labelling([*known, *(context(f"w{number}", TEXTS) for number in range(12))])
        slug = page.url.split("/")[-3]
        site.run("user", "add", f"user-{slug}", "--project", slug, "--role", "researcher")
        page.reload()
        for number, use in enumerate(gold):
            go_to(page, "Data", "Items")
            page.get_by_role("link", name=f"話題はg{number}です").click()
            page.get_by_role("button", name=use).click()
            page.get_by_label("Explanation").fill("悪い返事は×です")
            page.locator("#gold").get_by_role("button", name="Save").click()
        go_to(page, "Quality", "Gold")
        page.get_by_label("Hidden gold (%)").fill("50")
        page.get_by_role("button", name="Save").click()
        launch_campaign(page, name="Pilot", rate=5, budget=500, items_per_worker=items_per_worker)
        return page

    return launch


def grade(page, good="1", bad="3"):
    """Answer the item on the screen, and wait for what comes next."""
    item = page.locator("#screen").get_attribute("data-item")
    press(
        page,
        *(good if "良い" in text else bad for text in page.locator("#candidates p").all_inner_texts()),
        "Enter",
    )
    page.locator(
        f"#end, #feedback[open], #screen[aria-busy=false]:not([data-item='{item}'])"
    ).first.wait_for()


def test_a_crowd_worker_goes_from_the_link_to_the_code_and_is_paid(hire, new_page):
    researcher = hire(["Practice", "Qualification test", "Qualification test"], items_per_worker=5)
    worker = new_page(locale="ja", **PHONE)
    worker.goto(researcher.input_value("#link") + "?PROLIFIC_PID=pid-1")
    worker.get_by_role("button", name="同意").click()
    expect(worker.locator("#practice")).to_be_visible()
    expect(worker.locator("#remaining")).to_have_text("5")
    assert fits_the_screen(worker)
    grade(worker)
    expect(worker.locator("#explanation")).to_have_text("悪い返事は×です")
    press(worker, "Enter")
    expect(worker.locator("#test")).to_be_visible()
    grade(worker)
    grade(worker)
    expect(worker.locator("#test")).to_be_hidden()

    later = new_page()
    later.goto(worker.input_value("#personal-link"))
    later.get_by_role("button", name="Go on").click()
    expect(later.locator("#screen")).to_be_visible()
    expect(later.locator("#remaining")).to_have_text("2")
    grade(later)
    grade(later)
    code = later.inner_text("#code")

    researcher.get_by_label("Paste the codes").fill(f"{code.lower()}\nMB-2222-2222")
    researcher.get_by_role("button", name="Check the codes").click()
    expect(researcher.locator("#sheet tbody tr")).to_have_text(
        [re.compile(r"pid-1.*Matched.* 5\s+100\.0% \(10\).* 25\s", re.S), re.compile("Unknown code")]
    )


def test_a_careless_worker_is_paused_and_still_gets_a_code(hire, new_page):
    researcher = hire(["Hidden gold"] * 3, items_per_worker=10)
    worker = new_page()
    worker.goto(researcher.input_value("#link"))
    worker.get_by_role("button", name="I agree").click()
    expect(worker.locator("#screen")).to_be_visible()
    while not worker.locator("#end").count():
        grade(worker, good="1", bad="1")
    expect(worker.locator("#end")).to_have_attribute("data-ending", "stopped")
    expect(worker.locator("#code")).to_contain_text("MB-")
    researcher.reload()
    expect(researcher.locator("#sheet tbody tr")).to_have_text(re.compile(r"Paused.*60\.0% \(10\)", re.S))


def test_two_campaigns_in_two_tabs_and_a_worker_who_signs_out_and_stops_early(hire, new_page):
    researcher = hire([], items_per_worker=3)
    pilot, pilot_link = researcher.url, researcher.input_value("#link")
    launch_campaign(
        researcher, name="Second round", rate=25, budget=500, items_per_worker=3, fixed_code="DONE"
    )
    first = new_page(**PHONE | {"viewport": {"width": 390, "height": 720}})
    first.goto(pilot_link + "?PROLIFIC_PID=pid-1")
    first.get_by_role("button", name="I agree").click()
    expect(first.locator("#screen")).to_be_visible()
    grade(first)
    second = first.context.new_page()
    second.goto(researcher.input_value("#link"))
    second.get_by_role("button", name="I agree").click()
    expect(second.locator("#screen")).to_be_visible()
    expect(second.locator("#task")).to_contain_text("Second round")
    grade(second)

    first.reload()
    expect(first.locator("#task")).to_contain_text("Pilot")
    expect(first.locator("#screen")).to_be_visible()
    grade(first)
    expect(first.locator("#remaining")).to_have_text("1")
    assert fits_the_screen(first)
    first.get_by_role("button", name="Sign out").click()
    expect(first.get_by_label("Password")).to_be_hidden()
    first.get_by_role("link", name="Pilot").click()
    first.get_by_role("button", name="Stop and get my code").click()
    first.get_by_role("button", name="Back to your work").click()
    first.get_by_role("button", name="Stop and get my code").click()
    expect(first.locator("#code")).to_contain_text("-PART")
    assert fits_the_screen(first)
    code = first.inner_text("#code")

    second.reload()
    expect(second.locator("#screen")).to_be_visible()
    grade(second)
    grade(second)
    expect(second.locator("#code")).to_have_text("DONE")
    expect(second.get_by_label("Your id on the platform")).to_have_value("pid-1")
    researcher.reload()
    expect(researcher.locator("#cost")).to_contain_text("75 / 500")

    researcher.goto(pilot)
    researcher.get_by_label("Paste the codes").fill(f"bob,{code}\npid-1,{code}")
    researcher.get_by_role("button", name="Check the codes").click()
    expect(researcher.locator("#sheet tbody tr")).to_have_text(
        [re.compile(r"bob.*Do not approve", re.S), re.compile(r"Did a part.*Bonus only\s+Bonus 10", re.S)]
    )
    with researcher.expect_download() as download:
        researcher.get_by_role("link", name="Bonus list").click()
    assert download.value.path().read_text() == "pid-1,10.00\n"
    researcher.set_viewport_size(PHONE["viewport"])
    assert fits_the_screen(researcher)
