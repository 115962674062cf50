"""Chats in JSON as chat logs."""

from collections.abc import Iterator, Sequence
from itertools import islice

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.core.problems import located
from annotation.files.formats import NO, SURE, Losses, Raw, ReadOptions, id_prefixes
from annotation.files.json_chats import Turn, chats_in, holds_chats
from annotation.files.sources import Source, first_keys
from ranking.formats import naming
from ranking.formats.replies import replies
from ranking.formats.speakers import SPEAKERS, People, Speakers, folded

QUESTIONS = [SPEAKERS, naming.SYSTEM_FROM]

_SYSTEM, _MODEL = ("system", "system_name"), ("model", "model_name", "model_id", "generator")
_ONE_MODEL = _(
    "Every chat is of one model, so nothing is compared: {names}. "
    "To add it as a system, choose so in the preview, or with --system-from field."
)


def fit(file: Source, options: ReadOptions) -> int:
    return SURE if holds_chats(file) and not first_keys(file) & {"dialogue-id", "candidates", "text"} else NO


def read(files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
    casts: list[dict[str, None]] = [{} for _file in files]
    models, has_systems, are_people = dict[str, None](), False, True
    for file, cast in zip(files, casts, strict=True):
        for chat in islice(chats_in(file, Losses()), options.most_rows):
            cast |= dict.fromkeys(turn.speaker for turn in chat.turns)
            are_people = are_people and chat.is_among_people
            has_systems = has_systems or bool(_name_in(chat.record, _SYSTEM))
            parts = [chat.record, *chat.record[chat.field]]
            models |= dict.fromkeys(filter(None, (_name_in(part, _MODEL) for part in parts)))
    people = People((name for cast in casts for name in cast), options) if are_people else None
    # A service's log names its one model in every chat.
    where = naming.FIELD if has_systems or len(models) != 1 else naming.NONE
    if where == naming.NONE and not options.told.get(naming.SYSTEM_FROM.name):
        options.notes.add(_ONE_MODEL, *models)
    for file, cast, prefix in zip(files, casts, id_prefixes(files, options.split), strict=True):
        name_system = naming.namer(file, options, where)
        with located(file=file.name):
            speakers = people or Speakers(cast, options)
        for number, (line, own_name, raw, field, turns) in enumerate(chats_in(file, options.losses), start=1):
            turns = [Turn(folded(speaker), text) for speaker, text in turns]
            with located(file=file.name, line=line):
                sides = speakers.sides(turn.speaker for turn in turns)
            others = {each: value for each, value in raw.items() if each not in (field, "id")}
            for index, record in replies(own_name or f"{prefix}:{number}", turns, sides, options.losses):
                system = name_system(_name_in(raw[field][index], _MODEL) or _name_in(raw, _SYSTEM + _MODEL))
                kept = others
                if system:
                    record["candidates"][0] |= system
                    record |= _shared_envelope(own_name or f"chat:{number}", index, record["context"])
                    kept = {each: value for each, value in others.items() if value != system["system"]}
                yield Raw(kept | record, file.name, line, f"{field}[{index}]")


def _name_in(part: object, fields: Sequence[str]) -> str | None:
    values = map(part.get, fields) if isinstance(part, dict) else ()
    return next((str(value).strip() for value in values if naming.is_name(value)), None)


def _shared_envelope(chat: str, turn: int, context: list[Json]) -> Json:
    """Systems that answer the same context of the same chat meet in one item."""
    return {"id": f"{naming.shared_id(context, chat)}-{turn}", "group": chat}
