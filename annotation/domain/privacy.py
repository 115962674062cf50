"""Finding what may identify a person in a text. The patterns err towards finding too much."""

import re
from collections.abc import Iterable

MASK = "●"

# An IME types these at full width. One character stands for one, so offsets hold.
_NARROW = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)} | {0x3000: " "}
_NARROW |= dict.fromkeys(map(ord, "‐‑–—―−ｰ・"), "-")

_PERSONAL = re.compile(
    r"""
      (?P<email>  (?<![\w.+-]) [\w.+-]{1,64} @ [\w-]{1,63} (?:\.[\w-]{1,63}){1,8} )
    | (?P<handle> (?<!\w) @\w{2,} (?:\.\w+)*
                | (?<![a-z]) (?:line|insta(?:gram)?|twitter|skype|discord|ライン|インスタ|ツイッター)
                  \ ?(?:の?id\ ?[:=は]?|:)\ ?[\w.-]{3,}
                | (?<![a-z]) (?:twitter|x|instagram|facebook|tiktok)\.com/@?[\w.]+ )
    | (?P<phone>  (?<!\d) (?: \+\d (?:[-ー\ ().]{0,2}\d){7,14}
                            | \(?0\d (?:[-ー\ ().]{0,2}\d){8,9}
                            | \(?\d{3}[-.)]\ ?\d{3}[-.]\d{4} ) (?!\d) )
    """,
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)


def find_personal(text: str) -> list[tuple[int, int, str]]:
    """The start, end and sort (email, handle or phone) of each find."""
    return [(*found.span(), found.lastgroup or "") for found in _PERSONAL.finditer(text.translate(_NARROW))]


def has_personal(texts: Iterable[str]) -> bool:
    return any(map(find_personal, texts))


def masked(text: str) -> str:
    """Of the same length, so that spans stay where they are."""
    while finds := find_personal(text):  # masking one can uncover another that touched it
        for start, end, _ in finds:
            text = text[:start] + MASK * (end - start) + text[end:]
    return text
