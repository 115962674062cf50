"""Correcting a context or its candidates. Grades go by a candidate's id, so they stay with it."""

from collections.abc import Mapping
from typing import Any

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.kinds.editing import Text
from ranking.domain import updating
from ranking.domain.finals import label_of
from ranking.domain.records import USER
from ranking.domain.rules import Rules
from ranking.domain.systems import twins
from ranking.domain.types import Answer, Content, Final, Layout

QUESTION = _("The edit changes what was graded: {words}. Do the grades still hold?")
CONSEQUENCE = _("Grades that no longer hold stay in the history, and those replies are graded again.")
BLANK = [
    Text(
        "context", _("Context"), "", _("One turn a line, the speakers taking turns. The last is the user's.")
    ),
    Text("candidates", _("Candidates"), "", _("One reply a line.")),
]
BLANK_PART = [
    Text("text", _("Candidate"), ""),
    Text("system", _("System"), "", _("What wrote it, if you compare systems. Annotators never see this.")),
]

completed, unnamed, updated = updating.completed, updating.unnamed, updating.updated
as_final, overlaid, outline = updating.as_final, updating.overlaid, updating.outline


def texts(content: Content) -> list[Text]:
    turns = [
        Text(f"turn-{index}", _("User") if turn["speaker"] == USER else _("System"), turn["text"])
        for index, turn in enumerate(content["context"])
    ]
    return turns + [
        Text(f"reply-{index}", _("Candidate"), each["text"], each.get("system", ""))
        for index, each in enumerate(content["candidates"])
    ]


def with_texts(content: Content, texts: Mapping[str, str]) -> Content:
    def changed(parts: list[Any], prefix: str) -> list[Any]:
        return [each | {"text": texts.get(f"{prefix}-{at}", each["text"])} for at, each in enumerate(parts)]

    return content | {
        "context": changed(content["context"], "turn"),
        "candidates": changed(content["candidates"], "reply"),
    }


def new_record(texts: Mapping[str, str]) -> Json:
    turns, replies = (
        [line.strip() for line in texts[key].split("\n") if line.strip()] for key in ("context", "candidates")
    )
    speakers = [USER if (len(turns) - index) % 2 else "system" for index in range(len(turns))]
    return {
        "context": [
            {"speaker": speaker, "text": text} for speaker, text in zip(speakers, turns, strict=True)
        ],
        "candidates": [{"text": text} for text in replies],
    }


def new_part(content: Content, texts: Mapping[str, str]) -> Json:
    candidate = {"text": texts.get("text", ""), "system": texts.get("system") or None}
    return {"context": content["context"], "candidates": [candidate]}


def _changed(old: Content, new: Content) -> dict[str, str]:
    """The old text of each candidate whose grades are in doubt. Another context puts all in doubt."""
    now = {each["id"]: each["text"] for each in new["candidates"]} if old["context"] == new["context"] else {}
    return {each["id"]: each["text"] for each in old["candidates"] if now.get(each["id"]) != each["text"]}


def _by_candidate(said: Answer | Final) -> dict[str, Json]:
    return {name: part for name, part in said.items() if isinstance(part, dict)}


def _unshared(said: Answer | Final, old: Content, new: Content) -> dict[str, Json]:
    """A twin that came late has only what was said of the earlier one. An edit of either gives it its own."""
    parts, first = _by_candidate(said), twins(old)
    judged, parting = (
        {key for own in parts.values() for key in own},
        {first[key] for key in _changed(old, new)},
    )
    sources = {first[key]: key for key in reversed(first) if key in judged and first[key] in parting}
    heirs = {key: sources[twin] for key, twin in first.items() if key not in judged and twin in sources}
    return {
        name: own | {key: own[source] for key, source in heirs.items() if source in own}
        for name, own in parts.items()
    }


def doubts(said: Answer | Final, old: Content, new: Content) -> list[str]:
    judged = {key for part in _unshared(said, old, new).values() for key in part}
    replies = [text for key, text in _changed(old, new).items() if key in judged]
    turns = [turn["text"] for turn in old["context"] if turn not in new["context"]]
    return (turns or replies) if replies else []


def carry(said: Answer | Final, old: Content, new: Content, holds: bool) -> Json:
    kept = {each["id"] for each in new["candidates"]} - (set() if holds else _changed(old, new).keys())
    parts = _unshared(said, old, new)
    return {**said} | {name: {key: own[key] for key in own if key in kept} for name, own in parts.items()}


def is_empty(said: Answer | Final) -> bool:
    return not any(_by_candidate(said).values())


def reopened(old: Content, new: Content) -> Content:
    changed = _changed(old, new)
    return new | {
        "candidates": [each | {"late": True} if each["id"] in changed else each for each in new["candidates"]]
    }


def carry_layout(layout: Layout, old: Content, new: Content) -> Layout:
    return layout


def fits(layout: Layout, content: Content) -> bool:
    return set(layout["order"]) <= {each["id"] for each in content["candidates"]}


def in_words(content: Content, label: Final, rules: Rules) -> list[Text]:
    labels = {key: label_of(each, rules) for key, each in label["candidates"].items()}
    return [
        Text(f"label-{at}", _("Score"), f"{own['score']:.3g} {'○' if own['correct'] else '×'}", each["text"])
        for at, each in enumerate(content["candidates"])
        if (own := labels.get(each["id"]))
    ]
