"""Chats in JSON, one to a record: a corpus's `turns`, or the `messages` that language models exchange."""

from collections.abc import Iterator, Sequence
from itertools import islice

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.shapes import Name, Shape, validate
from annotation.files.formats import NO, SURE, Losses, Raw, ReadOptions, id_prefixes
from annotation.files.sources import Source, first_records
from ranking.formats import naming
from ranking.formats.replies import Turn, replies
from ranking.formats.speakers import SPEAKERS, Speakers, folded

QUESTIONS = [SPEAKERS, naming.SYSTEM_FROM]

_TURNS = (
    "turns",
    "messages",
    "conversations",
    "conversation",
    "utterances",
    "dialogue",
    "dialog",
    "contents",
)
_IDS = ("id", "dialogue_id", "dialog_id", "conversation_id", "chat_id", "thread_id", "session_id")
_SPEAKER = ("role", "from", "speaker", "sender", "author", "interlocutor_id", "speaker_id")
_TEXT = ("content", "value", "text", "utterance", "message", "parts")
_SYSTEM, _MODEL = ("system", "system_name"), ("model", "model_name", "model_id", "generator")
_ONE_MODEL = _(
    "Every chat is of one model, so nothing is compared: {names}. "
    "To add it as a system, choose so in the preview, or with --system-from field."
)


class _Named(Shape):
    id: Name | None = None


def fit(file: Source, options: ReadOptions) -> int:
    first = next(iter(first_records(file)), {})
    has_turns = "turns" in first or _turns_field(first)
    return SURE if has_turns and not first.keys() & {"dialogue-id", "candidates", "text"} else NO


def read(files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
    casts: list[dict[str, None]] = [{} for _file in files]
    models, has_systems = dict[str, None](), False
    for file, cast in zip(files, casts, strict=True):
        for _line, raw, turns in islice(_chats(file, Losses()), options.most_rows):
            cast |= dict.fromkeys(turn.speaker for turn in turns)
            has_systems = has_systems or bool(_name_in(raw, _SYSTEM))
            parts = [raw, *raw[str(_turns_field(raw))]]
            models |= dict.fromkeys(filter(None, (_name_in(part, _MODEL) for part in parts)))
    # A service's log names its one model in every chat.
    where = naming.FIELD if has_systems or len(models) != 1 else naming.NONE
    if where == naming.NONE and not options.told.get(naming.SYSTEM_FROM.name):
        options.notes.add(_ONE_MODEL, *models)
    for file, cast, prefix in zip(files, casts, id_prefixes(files, options.split), strict=True):
        name_system = naming.namer(file, options, where)
        with located(file=file.name):
            speakers = Speakers(cast, options)
        for number, (line, raw, turns) in enumerate(_chats(file, options.losses), start=1):
            field = str(_turns_field(raw))
            key = "id" if field == "turns" else next(filter(raw.__contains__, _IDS), "id")
            turns = [Turn(folded(speaker), text) for speaker, text in turns]
            with located(file=file.name, line=line):
                own_name = validate(_Named, {"id": raw.get(key)}).id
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


def _turns_field(raw: Json) -> str | None:
    return next((name for name in _TURNS if isinstance(raw.get(name), list)), None)


def _chats(file: Source, losses: Losses) -> Iterator[tuple[int, Json, list[Turn]]]:
    for line, raw in file.records():
        if not (field := _turns_field(raw)):
            raise Problem("A chat needs a list of “turns” or “messages”.").at(file=file.name, line=line)
        turns: list[Turn] = []
        try:
            for given in raw[field]:
                turns.append(_turn(given, len(turns), losses))
        except Problem as problem:
            raise problem.at(file=file.name, line=line, field=f"{field}[{len(turns)}]") from None
        yield line, raw, turns


def _turn(given: object, index: int, losses: Losses) -> Turn:
    """Bare texts are of two people who take turns."""
    if not isinstance(given, dict):
        return Turn("AB"[index % 2], _text(given, losses))
    speaker = next((given[name] for name in _SPEAKER if isinstance(given.get(name), str | int)), None)
    if speaker is None or not given.keys() & {*_TEXT, "tool_calls", "function_call"}:
        raise Problem("A turn needs “role” and “content”, or “speaker” and “text”.")
    return Turn(str(speaker), _text(next((given[name] for name in _TEXT if name in given), None), losses))


def _text(content: object, losses: Losses) -> str:
    """A message may be a list of parts, among them pictures and calls of tools."""
    if isinstance(content, list):
        parts = [part.get("text") if isinstance(part, dict) else part for part in content]
        texts = [part for part in parts if isinstance(part, str)]
        losses[_("Parts of messages that are no text, left out: {count}.")] += len(parts) - len(texts)
        return "\n".join(texts)
    if not isinstance(content, str | None):
        raise Problem("This must be text in double quotes.")
    return content or ""
