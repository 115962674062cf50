"""Who in a chat is the system, told from the speakers' names or by the researcher."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.text import normalise
from annotation.files.formats import ReadOptions
from annotation.files.questions import Question
from ranking.domain.records import SYSTEM, USER

PEOPLE = "none"
SPEAKERS = Question(
    "system_speaker", _("Speakers who are the system"), {PEOPLE: _("None: all are people")}, many=True
)
PERSON, NOTICE = "person", "notice"
"""Beside USER and SYSTEM: one who is each in turn, and a prompt or a tool's output, which is no turn."""

_NAMES = {
    USER: "u|usr|user|human|customer|client|caller|visitor|guest|prompter"
    "|ユーザー?|利用者|お?客(様|さま|さん)?|顧客|人間"
    "|カスタマー?|クライアント|ゲスト|訪問者|相談者|質問者|(お?問い?合わ?せ|依頼)者",
    SYSTEM: "s|sys|system|(chat ?)?bot|assistant|agent|operator|op|ai|(chat)?gpt|model|llm|robot|wizard|staff"
    "|clerk|(customer[ _-]?)?(support|service)|システム|(チャット)?ボット|ロボット|アシスタント|エージェント"
    "|オペレーター?|担当者?|スタッフ|店員|係員|窓口|受付|(カスタマー?)?サポート|回答者|応対者|対応者|相談員|自動応答",
}
# As in operator_1, 顧客A, Agent Smith, 担当者(山田) or AIアシスタント.
_SUFFIX = r"(\d+|[ _:#(\[【・/-].*|(?<![a-z])[a-z]\d*)?"
_PLACEHOLDER = re.compile(
    r"[甲乙丙丁]|[a-hx-z](さん|氏)"
    r"|(speaker|spk|person|participant|p|話者|発話者|話し手|参加者)[ _-]?(\d+|[a-z])"
)
_LETTERS = ["abcdefgh", "xyz"]
_NOTICES = re.compile("developer|tool|function(_call)?|observation|ipython")
_SYSTEM_ITSELF = ("system", "システム")
_LONGEST_NAME = 100
_AS_SYSTEM = _("Speakers read as the system: {names}.")
_AS_PEOPLE = _("Chats between people: each in turn is read as the system.")


@lru_cache(maxsize=10_000)
def speaker_of(name: str) -> str | None:
    """The side that a bare name, such as `bot`, stands for."""
    return next((side for side, names in _NAMES.items() if re.fullmatch(names, normalise(name))), None)


@lru_cache(maxsize=10_000)
def side_of(name: str) -> str | None:
    if _NOTICES.fullmatch(name):
        return NOTICE
    if side := speaker_of(name):
        return side
    if re.match(r"[us]\W+[^\W\d]", name):  # an initial, as in S. Tanaka
        return None
    # The last word decides, as in "customer support", "human agent" and お客様担当.
    for side in (SYSTEM, USER):
        if re.fullmatch(rf"(.*[ _-]|.*[^ -~]|ai)(?![us]\d*$)({_NAMES[side]})\d*", name):
            return side
    return next((side for side, names in _NAMES.items() if re.fullmatch(f"({names}){_SUFFIX}", name)), None)


def folded(name: str) -> str:
    return normalise(name[:_LONGEST_NAME])


class Speakers:
    """Those of one file, by their folded names."""

    def __init__(self, names: Iterable[str], options: ReadOptions) -> None:
        self.options = options
        self.spelled = {folded(name): name.strip()[:_LONGEST_NAME] for name in names}
        self.told = {folded(name) for name in options.told.get(SPEAKERS.name) or ()}
        self.known: dict[frozenset[str], dict[str, str]] = {}
        # A choice that is about another file of the import leaves this one to its names.
        if self.told and not self.told & {PEOPLE, *self.spelled} and any(map(side_of, self.spelled)):
            self.told = set()
            return
        recognised = [own for name, own in self.spelled.items() if side_of(name) == SYSTEM]
        options.ask_many(SPEAKERS, self.spelled.values(), otherwise=recognised)

    def sides(self, names: Iterable[str]) -> dict[str, str]:
        """What each speaker of one chat is."""
        if (cast := frozenset(names)) not in self.known:
            sides = self.known[cast] = self._told(cast) if self.told else self._recognised(cast)
            if SYSTEM in sides.values() and len(set(sides.values()) - {NOTICE}) > 1:
                systems = sorted(self.spelled.get(name, name) for name in cast if sides[name] == SYSTEM)
                self.options.notes.add(_AS_SYSTEM, *systems)
            elif PERSON in sides.values():
                self.options.notes.add(_AS_PEOPLE)
        return self.known[cast]

    def _told(self, cast: Collection[str]) -> dict[str, str]:
        if not self.told & {*self.spelled}:
            return {name: NOTICE if side_of(name) == NOTICE else PERSON for name in cast}
        sides = _without_prompts({name: SYSTEM if name in self.told else side_of(name) for name in cast})
        sides |= dict.fromkeys(self.told.intersection(cast), SYSTEM)
        if all(side in (SYSTEM, NOTICE) for side in sides.values()):  # a name misled, as a person called Ai
            return {
                name: USER if side == SYSTEM and name not in self.told else str(side)
                for name, side in sides.items()
            }
        if SYSTEM not in sides.values() and PEOPLE in self.told:
            return {name: NOTICE if side == NOTICE else PERSON for name, side in sides.items()}
        return {name: side or USER for name, side in sides.items()}

    def _recognised(self, cast: Collection[str]) -> dict[str, str]:
        sides = _without_prompts({name: side_of(name) for name in cast})
        speaking = {name: side for name, side in sides.items() if side != NOTICE}
        named = set(filter(None, speaking.values()))
        unknown = [name for name, side in speaking.items() if not side]
        if not unknown and len(named) == 1 and len(speaking) > 1:  # user1 and user2
            other = dict.fromkeys(speaking, PERSON)
        elif not unknown or len(named) == 1:
            other = dict.fromkeys(unknown, USER if SYSTEM in named else SYSTEM)
        elif not named and (len(unknown) == 1 or _are_placeholders(unknown)):
            other = dict.fromkeys(unknown, PERSON)
        else:
            names = sorted(self.spelled.get(name, name) for name in unknown)
            problem = Problem(
                "The names do not tell which speakers are the system, or whether all are people: {names}.",
                names=", ".join(names)[:200],
            )
            self.options.ask_many(SPEAKERS, [*names, *self.spelled.values()], otherwise=problem)
            raise problem
        return {name: other.get(name) or str(side) for name, side in sides.items()}


class People:
    """Speakers whose names say nothing of their side, so that only the researcher can make one the system."""

    def __init__(self, names: Iterable[str], options: ReadOptions) -> None:
        offered = dict.fromkeys(name.strip()[:_LONGEST_NAME] for name in names)
        chosen = [
            name for name in options.ask_many(SPEAKERS, list(offered), otherwise=[PEOPLE]) if name != PEOPLE
        ]
        options.notes.add(_AS_SYSTEM if chosen else _AS_PEOPLE, *chosen)
        self.systems = set(map(folded, chosen))

    def sides(self, names: Iterable[str]) -> dict[str, str]:
        return {name: SYSTEM if name in self.systems else USER if self.systems else PERSON for name in names}


def _without_prompts(sides: dict[str, str | None]) -> dict[str, str | None]:
    """Beside an assistant or an operator, `system` gives the prompt or announces who has joined."""
    if any(side == SYSTEM and name not in _SYSTEM_ITSELF for name, side in sides.items()):
        return {name: NOTICE if name in _SYSTEM_ITSELF else side for name, side in sides.items()}
    return sides


def _are_placeholders(names: list[str]) -> bool:
    """A and B stand for anyone. A and C may be an agent and a customer, and 0 and 1 a code for the sides."""
    letters = "".join(sorted(names))
    in_a_row = len(letters) == len(names) and any(each.startswith(letters) for each in _LETTERS)
    return in_a_row or all(map(_PLACEHOLDER.fullmatch, names))
