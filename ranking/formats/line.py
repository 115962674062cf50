"""LINE's talks as chat logs. Each day of a talk is a chat."""

from collections.abc import Iterator, Sequence

from annotation.files.formats import NO, SURE, Raw, ReadOptions
from annotation.files.json_chats import Turn
from annotation.files.line_senders import SENDER_NAMES
from annotation.files.line_talks import days_in, is_talk
from annotation.files.sources import Source
from ranking.formats.replies import replies
from ranking.formats.speakers import SPEAKERS, People, folded

QUESTIONS = [SENDER_NAMES, SPEAKERS]


def fit(file: Source, options: ReadOptions) -> int:
    return SURE if is_talk(file) else NO


def read(files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
    days = (day for file in files for day in days_in(file, ReadOptions(told=options.told)))
    people = People((turn.speaker for day in days for turn in day.turns), options)
    for file in files:
        for day in days_in(file, options):
            turns = [Turn(folded(speaker), text) for speaker, text in day.turns]
            sides = people.sides(turn.speaker for turn in turns)
            for index, record in replies(day.name, turns, sides, options.losses) if turns else ():
                yield Raw(record, file.name, day.lines[index])
