"""A log whose speakers' names do not tell who is the system."""

from playwright.sync_api import expect

LOG = "ID,話者,発話\n1,葵,傘をなくしました\n1,久保,お貸しします\n2,蓮,駅はどこですか\n2,久保,右手です\n"


def test_the_preview_asks_who_is_the_system(demo_page, tmp_path):
    page = demo_page("researcher")
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name", exact=True).fill("desk")
    page.get_by_label("Short name").fill("desk")
    page.get_by_label("Reply ranking").check()
    page.get_by_role("button", name="Create").click()

    (tmp_path / "log.csv").write_text(LOG)
    page.goto("/p/desk/data/")
    page.get_by_label("Files").set_input_files(tmp_path / "log.csv")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("alert")).to_contain_text("The names do not tell which speakers are the system")
    expect(page.get_by_label("ID", exact=True)).to_have_value("dialogue")

    page.get_by_role("checkbox", name="久保").check()
    expect(page.get_by_text("Speakers read as the system: 久保.")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("2 added, 0 already there.")).to_be_visible()


def test_the_preview_takes_a_senders_name_for_a_talk_from_line(demo_page, tmp_path):
    page = demo_page("researcher")
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name", exact=True).fill("talk")
    page.get_by_label("Short name").fill("talk")
    page.get_by_label("Reply ranking").check()
    page.get_by_role("button", name="Create").click()

    (tmp_path / "talk.txt").write_text(
        "2024.05.04 土曜日\n09:00 葵 傘がない\n09:01 駅前 案内所 お貸しします\n"
    )
    page.goto("/p/talk/data/")
    page.get_by_label("Files").set_input_files(tmp_path / "talk.txt")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("in each line: 葵, 駅前.")).to_be_visible()

    page.get_by_label("whole names").fill("駅前 案内所")
    page.keyboard.press("Enter")
    page.get_by_role("checkbox", name="駅前 案内所").check()
    expect(page.get_by_text("Speakers read as the system: 駅前 案内所.")).to_be_visible()
    expect(page.get_by_text("お貸しします", exact=True)).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("1 added, 0 already there.")).to_be_visible()
