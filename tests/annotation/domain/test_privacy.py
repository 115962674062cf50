import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain.privacy import find_personal, masked


@pytest.mark.parametrize(
    ("text", "found", "sort"),
    [
        ("連絡はtaro.y+a@example.co.jpまで", "taro.y+a@example.co.jp", "email"),
        ("ｔａｒｏ＠ｅｘａｍｐｌｅ．ｃｏｍです", "ｔａｒｏ＠ｅｘａｍｐｌｅ．ｃｏｍ", "email"),
        ("それな@some_one99笑", "@some_one99", "handle"),
        ("LINEのIDはabc_123だよ", "LINEのIDはabc_123", "handle"),
        ("https://x.com/some_one を見て", "x.com/some_one", "handle"),
        ("電話は090-0000-0000へ", "090-0000-0000", "phone"),
        ("０３ー００００ー００００に", "０３ー００００ー００００", "phone"),
        ("090―0000ｰ0000", "090―0000ｰ0000", "phone"),
        ("090・0000・0000", "090・0000・0000", "phone"),
        ("ラインID：abc123です", "ラインID：abc123", "handle"),
        ("LINE: abc123", "LINE: abc123", "handle"),
        ("番号09000000000。", "09000000000", "phone"),
        ("call +81 90 0000 0000.", "+81 90 0000 0000", "phone"),
        ("call (202) 555-0100", "(202) 555-0100", "phone"),
    ],
)
def test_a_detail_is_found_at_its_offsets(text, found, sort):
    [(start, end, its_sort)] = find_personal("🍣" + text)
    assert (("🍣" + text)[start:end], its_sort) == (found, sort)


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-05の10:30",
        "1000000000円",
        "〒100-0001",
        "りんご@渋谷",
        "the online idea",
        "netflix.com/title",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert masked(text) == text


@given(st.text("0189-@.ab ー＠０あ+(", max_size=40))
def test_masking_keeps_every_offset_and_leaves_nothing_to_find(text):
    assert len(masked(text)) == len(text)
    assert not find_personal(masked(text))
