"""The training phrases of a Dialogflow agent: the zip of ES, or the JSON package of CX."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from pydantic import AliasChoices, Field

from annotation.core import Json
from annotation.core.problems import Problem, located
from annotation.core.problems import gettext_noop as _
from annotation.core.shapes import Shape, validate
from annotation.core.splits import digest
from annotation.files.formats import NO, SURE, Losses, Raw, ReadOptions
from annotation.files.questions import Question
from annotation.files.sources import Source, first_keys
from nlu.formats.losses import NO_WORDS

LANGUAGE = Question("agent_language", _("Languages of the agent to read"), many=True)
QUESTIONS = [LANGUAGE]

_ES_PHRASES = re.compile(r"(.*)_usersays_([\w-]+)\.json", re.IGNORECASE)
_CX_PHRASES = re.compile(r"(.*?([^/]+))/trainingPhrases/([\w-]+)\.json", re.IGNORECASE)
_NO_SLOT = "@sys.ignore"


class _Part(Shape):
    text: str = ""
    parameter: str | None = Field(None, validation_alias=AliasChoices("alias", "parameterId"))
    meta: str | None = None
    """The entity type."""


class _Phrase(Shape):
    parts: list[_Part] = Field(validation_alias=AliasChoices("data", "parts"))
    is_template: bool = Field(False, alias="isTemplate")


class _Listing(NamedTuple):
    """A file with one intent's phrases in one language."""

    file: Source
    intent_file: str
    language: str


def fit(file: Source, options: ReadOptions) -> int:
    if file.suffix != ".json":
        return NO
    return SURE if _listing(file) or _is_intent(file) or _is_agent(file) else NO


def _listing(file: Source) -> _Listing | None:
    if found := _ES_PHRASES.fullmatch(file.name):
        return _Listing(file, f"{found[1]}.json", found[2])
    if found := _CX_PHRASES.fullmatch(file.name):
        return _Listing(file, f"{found[1]}/{found[2]}.json", found[3])
    return _Listing(file, file.name, "") if first_keys(file) >= {"name", "userSays"} else None  # before 2018


def _is_intent(file: Source) -> bool:
    keys = first_keys(file)
    return keys >= {"name", "responses", "priority"} or ("displayName" in keys and "/intents/" in file.name)


def _is_agent(file: Source) -> bool:
    is_named = PurePosixPath(file.name).name == "agent.json"
    return is_named and bool(first_keys(file) & {"language", "defaultLanguageCode"})


def read(files: Sequence[Source], options: ReadOptions) -> Iterator[Raw]:
    listings = list(filter(None, map(_listing, files)))
    languages = _languages(files, listings, options)
    by_name = {file.name: file for file in files}
    for file, intent_file, language in listings:
        if language and language not in languages:
            options.notes.add(_("Languages left out, which --agent-language can choose: {names}."), language)
            continue
        about = _first(by_name[intent_file]) if intent_file in by_name else {}
        # A file's name has other signs in place of those that it cannot hold.
        intent = about.get("displayName") or about.get("name") or unquote(PurePosixPath(intent_file).stem)
        seen = set()
        for line, field, given in _phrases(file):
            with located(file=file.name, line=line, field=field):
                record = _record(validate(_Phrase, given), options.losses)
            if record and record["text"] in seen:
                options.losses[_("Phrases that their intent has twice, read once: {count}.")] += 1
            elif record:
                seen.add(record["text"])
                # Two intents may have one phrase, each in its own context.
                key = digest(json.dumps([intent, record["text"]]))
                yield Raw({"id": key, "intent": intent, **record}, file.name, line, field)


def _languages(files: Sequence[Source], listings: list[_Listing], options: ReadOptions) -> list[str]:
    """Unless others are chosen, the agent's default language."""
    found = sorted({each.language for each in listings} - {""})
    if len(found) < 2 and not options.told.get(LANGUAGE.name):
        return found
    agents = [_first(file) for file in files if _is_agent(file)]
    named = [str(each.get("language") or each.get("defaultLanguageCode")).lower() for each in agents]
    default = [language for language in found if language.lower() in named]
    unclear = Problem("The agent has several languages.").at(file=files[0].container or files[0].name)
    return options.ask_many(LANGUAGE, found, otherwise=default or unclear)


def _first(file: Source) -> Json:
    return next((value for _line, value in file.values()), {})


def _phrases(file: Source) -> Iterator[tuple[int, str, object]]:
    for line, value in file.values():
        field = next((name for name in ("trainingPhrases", "userSays") if name in value), "")
        if isinstance(value.get(field), list):
            yield from ((0, f"{field}[{index}]", each) for index, each in enumerate(value[field]))
        elif value:
            yield line, "", value


def _record(phrase: _Phrase, losses: Losses) -> Json | None:
    if phrase.is_template:
        losses[_("Templates, which have entity types in place of words and were left out: {count}.")] += 1
        return None
    text, slots = "", []
    for part in phrase.parts:
        label = part.parameter or (part.meta or "").removeprefix("@")
        if label and part.meta != _NO_SLOT and part.text.strip():
            start, end = len(part.text) - len(part.text.lstrip()), len(part.text.rstrip())
            slots.append({"start": len(text) + start, "end": len(text) + end, "label": label})
        text += part.text
    if not text.strip():
        losses[NO_WORDS] += 1
        return None
    return {"text": text, "slots": slots}
