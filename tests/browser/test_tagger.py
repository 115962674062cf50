from playwright.sync_api import expect

from tests.browser.steps import PHONE, expect_item, expect_tags, finish, fits_the_screen, piece, press
from tests.samples import span, utterance

CITY = utterance("seed", slots=[span(0, 2)])
INTENTS = [utterance(f"seed{number}", intent=f"intent_{number}", slots=[span(0, 2)]) for number in range(60)]


def answers(page):
    return {record["id"]: record["annotations"][0] for record in page.export() if "annotations" in record}


def test_cases_1_to_4_offsets_count_code_points_of_the_text_as_imported(labelling, site):
    cases = [
        ("🍣𠮷野家で渋谷", "渋谷", span(5, 7)),
        ("明日\r\n京都へ", "京都", span(4, 6)),
        ("ｶﾞｽﾄ\u3000 新宿店", "新宿", span(6, 8)),
        ("行き先\n大阪", "大阪", span(4, 6)),
    ]
    page = labelling([CITY, *(utterance(city, text) for text, city, _ in cases)])
    for _, city, _ in cases:
        expect_item(page, city)
        piece(page, city).click()
        press(page, "1")
        page.reload()
        expect(page.locator(".piece[data-hue] .letters")).to_have_text(city)
        press(page, "Enter")
    expect(page.locator("#finished")).to_be_visible()
    site.load("copy", page.export(), "--overlap", 1)
    assert [(record["text"], record["slots"]) for record in site.export("copy")[1:]] == [
        (text, [wanted]) for text, _, wanted in cases
    ]


def test_cases_5_and_6_by_keyboard_alone(labelling):
    page = labelling([*INTENTS, utterance("five", "東京大阪間"), utterance("six", "東京都内のホテル")])
    page.keyboard.type("nt_47")
    press(page, "Enter", "ArrowRight", "1", "ArrowRight", "1")
    expect_tags(page, "B-city", "B-city", "O")
    press(page, "Enter")
    expect_item(page, "six")
    page.keyboard.type("intent_4")  # the exact name comes before intent_40
    press(page, "Enter", "ArrowRight", "c", "Shift+ArrowRight", "/", "c", "i", "Enter")
    expect_tags(page, "B-city", "I-city", "O", "O", "O")
    finish(page)
    assert [(answer["intent"], answer["slots"]) for answer in answers(page).values()] == [
        ("intent_47", [span(0, 2), span(2, 4)]),
        ("intent_4", [span(0, 3)]),
    ]


def test_a_mouse_drags_over_morphemes_or_characters_and_removes_a_tag(labelling):
    page = labelling([CITY, utterance("u", "東京都内のホテル")])
    piece(page, "都内").drag_to(piece(page, "東京"))
    page.get_by_role("option", name="city").click()
    expect_tags(page, "B-city", "I-city", "O", "O")
    piece(page, "東京").click()
    page.get_by_role("button", name="Remove tag").click()
    expect_tags(page, "O", "O", "O", "O")
    page.get_by_role("button", name="Select by character").click()
    page.locator("#sentence").get_by_text("東", exact=True).drag_to(
        page.locator("#sentence").get_by_text("都", exact=True)
    )
    page.get_by_role("option", name="city").click()
    finish(page)
    assert answers(page)["u"]["slots"] == [span(0, 3)]


def test_case_7_typing_and_confirming_in_the_search_box_labels_nothing(labelling):
    page = labelling([*INTENTS, utterance("u")])
    piece(page, "札幌").click()
    box = page.get_by_label("Search intents")
    box.click()
    page.keyboard.type("1")
    for composing in ({"isComposing": True}, {"keyCode": 229}):
        box.dispatch_event("keydown", {"key": "Enter", "code": "Enter", **composing})
    expect(box).to_have_value("1")
    expect(page.locator("#chosen-intent")).to_have_text("—")
    expect_tags(page, "O", "O", "O")
    assert answers(page) == {}


def test_a_phone_tags_by_tapping_the_first_and_last_word(labelling):
    page = labelling([*INTENTS, utterance("u", "明日の朝に新宿駅まで行く電車を調べてください")], **PHONE)
    page.get_by_role("option", name="intent_30").tap()
    for word in ("新宿", "駅"):
        piece(page, word).tap()
    page.get_by_role("option", name="city").tap()
    assert fits_the_screen(page)
    page.get_by_role("button", name="Save").tap()
    expect(page.locator("#finished")).to_be_visible()
    assert answers(page)["u"]["slots"] == [span(5, 8)]


def test_the_longest_text_can_be_tagged_at_its_end(labelling):
    page = labelling([CITY, utterance("u", "天気は晴れ" * 1999 + "です。札幌")])
    press(page, "ArrowLeft", "1")
    finish(page)
    assert answers(page)["u"]["slots"] == [span(9998, 10_000)]
