"""Four imaginary systems' replies to the demo's chats, with simulated votes."""

from random import Random

from annotation.core import Json
from ranking.demo.chat import ANNOTATORS, DATA, GOOD, OFF, WRONG, all_exchanges

GUIDELINE = """\
会話を読み、**最後の発話への返事**として、4つの応答を一つずつ評価してください。自然なら○、少しずれていれば△、
会話が成り立たなければ×です。すべて○でも、すべて×でもかまいません。

システムは架空のもので、文章はすべて言語モデルが書いた合成データです。
sim-1〜sim-3 の票はシミュレーションです。

---

Read the chat, then grade each of the four as **a reply to the last turn**: ○ if it is natural, △ if it feels
off, and × if the chat breaks down. All may be ○, or all ×.

The systems are imaginary, and all texts are synthetic, written by a language model. The votes of
sim-1 to sim-3 are simulated.
"""

# The odds of a good reply, a generic one, one from another chat on the topic, and one off the topic.
SYSTEMS = {
    "proposed": (80, 8, 10, 2),
    "baseline": (66, 14, 14, 6),
    "retrieval": (30, 0, 50, 20),
    "generic": (0, 100, 0, 0),
}
_REASONS = ("", "ignore-expectation", "unclear-intention", "topic-transition-error")
_CONTEXTS, _VOTED = 50, 40


def records() -> list[Json]:
    """Native records, the same on every call. The last fifth has no votes."""
    rng, exchanges = Random(0), list(all_exchanges())
    one_of_each_chat = {each.group: each for each in rng.sample(exchanges, len(exchanges))}
    result = []
    for number, exchange in enumerate(rng.sample(list(one_of_each_chat.values()), _CONTEXTS)):
        others = [other for other in exchanges if other.group != exchange.group]
        texts = [
            [*exchange.replies],
            [*DATA["generic"]],
            [other.replies[0] for other in others if other.topic == exchange.topic],
            [other.replies[0] for other in others if other.topic != exchange.topic],
        ]
        fits = [GOOD, exchange.fit_of_generic, OFF, WRONG]
        candidates = []
        for system, odds in SYSTEMS.items():
            [sort] = rng.choices(range(len(texts)), [odd * bool(texts[at]) for at, odd in enumerate(odds)])
            text = texts[sort].pop(rng.randrange(len(texts[sort])))
            votes = [_vote(name, rng.choices("OTX", fits[sort].odds)[0], sort) for name in ANNOTATORS]
            candidate = {"id": system, "text": text, "system": system}
            candidates.append(candidate | {"votes": votes} if number < _VOTED else candidate)
        result.append(
            {
                "id": f"c{number + 1}",
                "meta": {"synthetic": True},
                "context": exchange.context,
                "candidates": candidates,
            }
        )
    return result


def _vote(annotator: str, label: str, sort: int) -> Json:
    reason = _REASONS[sort] if label != "O" else ""
    return {"annotator": annotator, "label": label} | ({"reason": reason} if reason else {})
