"""The demo chat project: synthetic dialogues from data.toml, with simulated votes."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from random import Random
from typing import Any, NamedTuple

GUIDELINE = """\
会話を読み、**最後の発話への返事**として、候補を一つずつ評価してください。

| 評価 | 目安 | 「傘を忘れた」への返事なら |
|---|---|---|
| ○ | 自然に会話が続く | 駅で傘を借りられるといいですね |
| △ | 通じなくはないが、少しずれている | 青い傘が好きです |
| × | 会話が成り立たない | 猫は箱が好きですよね |

- 候補どうしは比べません。○はいくつあってもかまいません。
- 「なるほど」などの相づちは、自然なら○、質問に答えていなければ△です。
- ○がなければ次の候補を表示し、それでもなければパスします。無理に○を付けないでください。

文章はすべて言語モデルが書いた合成データです。sim-1〜sim-3 の票はシミュレーションです。

---

Read the chat, then grade each candidate as **a reply to the last turn**.

| Grade | Meaning | After "I forgot my umbrella" |
|---|---|---|
| ○ | The chat goes on naturally | I hope you can borrow one at the station |
| △ | It can be followed, but feels off | I like blue umbrellas |
| × | The chat breaks down | Cats do love boxes |

- Judge each candidate by itself. Several may be ○.
- A bare "I see" is ○ where it sounds natural, and △ where it dodges a question.
- With no ○, show more candidates, and pass if there is still none. Never force a ○.

All texts are synthetic, written by a language model. The votes of sim-1 to sim-3 are simulated.
"""

DATA = tomllib.loads(files("ranking.demo").joinpath("data.toml").read_text(encoding="utf-8"))
ANNOTATORS = ("sim-1", "sim-2", "sim-3")
_PAGE = 10


class Fit(NamedTuple):
    """How well a reply suits its context."""

    odds: tuple[int, int, int]
    """Of a vote for ○, △ and ×."""
    system_score: float
    """The mean of what the imaginary system gives it."""


GOOD = Fit((92, 7, 1), 0.62)
BLAND = Fit((40, 55, 5), 0.52)
OFF = Fit((6, 66, 28), 0.5)
WRONG = Fit((1, 8, 91), 0.38)

_Reply = tuple[str, Fit]


class Exchange(NamedTuple):
    id: str
    group: str
    topic: str
    turns: list[str]
    replies: list[str]

    @property
    def context(self) -> list[dict[str, str]]:
        return [
            {"speaker": "user" if left % 2 else "system", "text": self.turns[-left]}
            for left in range(len(self.turns), 0, -1)
        ]

    @property
    def fit_of_generic(self) -> Fit:
        return OFF if self.turns[-1].endswith("？") else BLAND


def records() -> list[dict[str, Any]]:
    """Native records, the same on every call: 75% fully voted, 5% partly and 20% not at all."""
    rng = Random(0)
    exchanges = list(all_exchanges())
    rng.shuffle(exchanges)
    voter_counts = [3] * 75 + [2] * 4 + [1] + [0] * 20
    result = []
    for number, exchange in enumerate(exchanges):
        voters = ANNOTATORS[: voter_counts[number % len(voter_counts)]]
        # Only lists that wait for the visitor hide their good replies behind "show more".
        buried = not voters and number % 10 == 4
        size = rng.choice([20, 25] if buried else [10, 10, 10, 10, 20, 25])
        replies = _replies(rng, exchange, exchanges, size, buried)
        result.append(
            {
                "id": exchange.id,
                "group": exchange.group,
                "meta": {"synthetic": True},
                "context": exchange.context,
                "candidates": _candidates(rng, replies, voters),
            }
        )
    return result


def all_exchanges() -> Iterator[Exchange]:
    for topic, dialogues in DATA["topics"].items():
        for number, dialogue in enumerate(dialogues, 1):
            group = f"{topic}-{number}"
            turns: list[str] = []
            for line in dialogue.splitlines():
                turn, *replies = line.split(" | ")
                turns.append(turn)
                if replies:
                    yield Exchange(f"{group}-{len(turns)}", group, topic, turns[-5:], replies)
                    turns.append(replies[0])


def _replies(
    rng: Random, exchange: Exchange, everything: list[Exchange], size: int, buried: bool
) -> list[_Reply]:
    """A shuffled list whose good replies are on the first page or, if buried, on the second."""
    others = [other for other in everything if other.group != exchange.group]
    near = [(text, OFF) for other in others if other.topic == exchange.topic for text in other.replies]
    far = [(text, WRONG) for other in others if other.topic != exchange.topic for text in other.replies]
    bland = [(text, exchange.fit_of_generic) for text in DATA["generic"]]
    good = [(text, GOOD) for text in rng.sample(exchange.replies, rng.choice([1, 2, 2]))]
    rng.shuffle(near)
    rng.shuffle(far)
    replies = []
    for start in range(0, size, _PAGE):
        page = [near.pop() for _ in range(rng.randint(1, 3))]
        if start == (_PAGE if buried else 0):
            page += good + rng.sample(bland, rng.randint(0, 1))
        page += [far.pop() for _ in range(min(_PAGE, size - start) - len(page))]
        replies += rng.sample(page, len(page))
    return replies


def _candidates(rng: Random, replies: list[_Reply], voters: tuple[str, ...]) -> list[dict[str, Any]]:
    candidates: list[dict[str, Any]] = [
        {"id": f"r{number}", "text": text, "system_score": round(rng.gauss(fit.system_score, 0.12), 3)}
        for number, (text, fit) in enumerate(replies)
    ]
    max(candidates[:_PAGE], key=lambda candidate: candidate["system_score"])["used"] = True
    for voter in voters:
        labels: list[str] = []
        while "O" not in labels:  # as on the labelling screen
            labels = [rng.choices("OTX", fit.odds)[0] for _, fit in replies[:_PAGE]]
        for candidate, label in zip(candidates[:_PAGE], labels, strict=True):
            candidate.setdefault("votes", []).append({"annotator": voter, "label": label})
    return candidates
