"""The text file in which LINE saves a talk, in Japanese or English.

A line has the date, and each message below it a time, a sender and a text. A phone puts tabs between
them. A computer puts spaces, which a name may have too.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.text import MAX_TEXT, check_characters
from annotation.files.formats import Losses, ReadOptions
from annotation.files.json_chats import Turn
from annotation.files.line_senders import sender_of, senders_in
from annotation.files.sources import Source

MAX_MEGABYTES = 64  # it is parsed whole

_TITLE = re.compile(r"(\[LINE\] ?)?(.*のトーク履歴|Chat history (with|in) .*)|\[LINE\] ?(トーク履歴|Chat .*)")
_SAVED = re.compile(r"(保存日時|Saved on) ?[:：].*")
_WEEKDAY = r"(?:[月火水木金土日](?:曜日)?|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*\.?)"
_DATE = r"\d{1,4}[./年-]\d\d?[./月-]\d{1,4}日?|[A-Z][a-z]+\.? \d\d?, \d{4}|\d\d? [A-Z][a-z]+\.? \d{4}"
_DAY = re.compile(rf"({_DATE})\s?[(（]?{_WEEKDAY}[)）]?|{_WEEKDAY},?\s({_DATE})")
_TIME = r"(?i)(?:(午前|午後|[AP]M) ?)?(\d\d?):(\d\d)(?:[ \u202f]?([AP]M))?"
_TABBED, _SPACED = re.compile(rf"{_TIME}\t(.*)"), re.compile(rf"{_TIME} (\S.*)")

_THINGS = (
    "スタンプ|写真|画像|動画|ボイスメッセージ|ファイル|アルバム|ノート|連絡先|位置情報|プレゼント|ギフト|投票|イベント"
    "|Stickers?|Photos?|Videos?|Voice message|File|Albums?|Notes?|Contact|Location|Gift|Poll|Event"
)
_NO_TEXT = re.compile(
    rf"(?s)\[({_THINGS})\](\s.*)?"
    rf"|☎\ufe0f? ?(.{{0,12}}(通話|着信|キャンセル|応答なし)|.{{0,20}}([Cc]all|No answer)).*"
)
_NO_TEXT_ON_A_COMPUTER = re.compile(
    r"スタンプ|画像|動画|ボイスメッセージ|不在着信|通話時間 [\d:]+"
    r"|Stickers|Photos|Videos|Voice message|Missed call"
)
_NOTICE_ON_A_COMPUTER = re.compile(
    r"(メッセージの送信を取り消しました|がグループ(に参加|を退会|を退出)しました"
    r"|をグループ(に招待|に追加|から削除)しました.*"
    r"|unsent a message|Message unsent|(joined|left) the group| invited .{1,99} to the group\..*)[。.]?$"
)
_SENDERS = _(
    "The senders' names were guessed from the spaces in each line: {names}. If one is wrong, "
    "give the names in the preview, or with --sender-names."
)


class Day(NamedTuple):
    name: str
    """It has the date alone, since the file's name is that of a person."""
    turns: list[Turn]
    lines: list[int]
    """Where each turn begins."""


@dataclass
class _Message:
    line: int
    minute: int
    rest: str
    """What follows the time."""
    written: list[str]
    """All its lines, as they stand."""
    sender: str = ""

    @property
    def first_word(self) -> str:
        return self.rest.partition(" ")[0]

    @property
    def is_notice(self) -> bool:
        return bool(_NOTICE_ON_A_COMPUTER.search(self.rest[:300].rstrip()))

    @property
    def text(self) -> str:
        return "\n".join([self.rest[len(self.sender) + 1 :], *self.written[1:]]).strip()


_Days = list[tuple[str, list[_Message]]]


def is_talk(file: Source) -> bool:
    """Whether a date and a message come first, or below the title."""
    first = [_tidied(line) for line in re.split(r"[\r\n]+", file.head.strip(), maxsplit=4)[:4]]
    if first[0].startswith("[LINE]") and _TITLE.fullmatch(first[0]):
        return True
    return any(
        _DAY.fullmatch(line) and (_TABBED.match(below) or _SPACED.match(below))
        for line, below in pairwise(first)
    )


def days_in(file: Source, options: ReadOptions) -> list[Day]:
    with located(file=file.name):
        if file.measure() > MAX_MEGABYTES * 2**20:
            raise Problem("The file holds more than {limit} MB. Split it into parts.", limit=MAX_MEGABYTES)
        lines = list(map(_tidied, file.whole_lines()))
        first = next((line for line in lines if _TABBED.match(line) or _SPACED.match(line)), "")
        is_from_phone = bool(_TABBED.match(first))
        days = _messages(lines, _TABBED if is_from_phone else _SPACED)
        if is_from_phone:
            for message in (message for _name, own in days for message in own):
                sender, tab, _text = message.rest.partition("\t")
                message.sender = sender if tab else ""
        else:
            days = _with_senders(days, file, options)
        return [_day(name, own, is_from_phone, options.losses) for name, own in days]


def _tidied(line: str) -> str:
    """Of what a mail program or an editor adds."""
    return line.replace("\xa0", " ").rstrip(" \r\n")


def _messages(lines: list[str], beginning: re.Pattern[str]) -> _Days:
    """A line that begins neither a day nor a message goes on from the one above."""
    days: _Days = []
    name = ""
    for number, (line, below) in enumerate(pairwise([*lines, ""]), start=1):
        if _SAVED.fullmatch(below.strip()) and _TITLE.fullmatch(line.strip()):
            name = ""  # also where another talk's file was joined to this one
        elif (day := _DAY.fullmatch(line.strip())) and beginning.match(_next_filled(lines, number)):
            parts = re.findall(r"[0-9]+|[A-Z][a-z]+", day[1] or day[2])
            name = "-".join(["line", *(part.zfill(2) for part in parts)])
            days.append((name, []))
        elif found := beginning.match(line):
            if not name:
                problem = Problem(
                    "No date comes before this message. Only LINE's Japanese and English exports can be read."
                )
                raise problem.at(line=number)
            days[-1][1].append(_Message(number, _minute(found), found[5], [line]))
        elif name and days[-1][1]:
            days[-1][1][-1].written.append(line)
    return days


def _next_filled(lines: list[str], start: int) -> str:
    return next((lines[at] for at in range(start, len(lines)) if lines[at].strip()), "")


def _minute(time: re.Match[str]) -> int:
    hour, half = int(time[2]), (time[1] or time[4] or "").upper()
    return 60 * (hour % 12 + 12 * (half in ("PM", "午後")) if half else hour) + int(time[3])


def _with_senders(days: _Days, file: Source, options: ReadOptions) -> _Days:
    counts = Counter(each.first_word for _name, own in days for each in own if not each.is_notice)
    days = [(name, _in_order(own, counts)) for name, own in days]
    said = [each for _name, own in days for each in own if not each.is_notice]
    senders = senders_in([each.rest for each in said], file, options)
    for message in said:
        message.sender = sender_of(message.rest, senders)
    names = dict.fromkeys(message.sender for message in said)
    options.notes.add(_SENDERS, *filter(None, names))
    return days


def _in_order(messages: list[_Message], counts: Counter[str]) -> list[_Message]:
    """A line of a text may begin with a time too. It has no sender, or a rare one and the wrong time."""

    def yields(one: _Message, other: _Message) -> bool:
        return 0 < counts[one.first_word] < counts[other.first_word]

    kept: list[_Message] = []
    for message in messages:
        is_bare = " " not in message.rest and not message.is_notice
        if kept and (is_bare or (message.minute < kept[-1].minute and yields(message, kept[-1]))):
            kept[-1].written += message.written
            continue
        while len(kept) > 1 and message.minute < kept[-1].minute and yields(kept[-1], message):
            inner = kept.pop()
            kept[-1].written += inner.written
        kept.append(message)
    return kept


def _day(name: str, messages: list[_Message], is_from_phone: bool, losses: Losses) -> Day:
    """What someone sends in several bubbles is one turn."""
    day = Day(name, [], [])
    for message, text in _texts(messages, is_from_phone, losses):
        last = day.turns[-1] if day.turns else None
        if last and last.speaker == message.sender and len(last.text) + len(text) < MAX_TEXT:
            day.turns[-1] = Turn(last.speaker, f"{last.text}\n{text}")
            losses[_("Messages joined to the previous one, as the sender is the same: {count}.")] += 1
        else:
            day.turns.append(Turn(message.sender, text))
            day.lines.append(message.line)
    return day


def _texts(messages: list[_Message], is_from_phone: bool, losses: Losses) -> Iterator[tuple[_Message, str]]:
    for message in messages:
        text = message.text
        if is_from_phone and "\n" in text and text[0] == text[-1] == '"':
            text = text[1:-1].replace('""', '"').strip()
        is_bare = not is_from_phone and _NO_TEXT_ON_A_COMPUTER.fullmatch(text)
        if not message.sender or not text or is_bare or _NO_TEXT.fullmatch(text):
            losses[_("Stickers, pictures, calls and LINE's own notices, which were left out: {count}.")] += 1
            continue
        with located(line=message.line):
            check_characters(text)
        yield message, text
