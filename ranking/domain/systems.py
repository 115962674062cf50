"""Contexts whose candidates name the system that wrote them."""

import unicodedata
from collections.abc import Iterable

from ranking.domain.types import Content, Turn


def compares(content: Content) -> bool:
    return any("system" in each for each in content["candidates"])


def systems_of(content: Content) -> set[str]:
    return {each["system"] for each in content["candidates"] if "system" in each}


def plain_turns(context: Iterable[Turn]) -> list[tuple[str, str]]:
    """Each system's file has its own copy of a context, which saving may have respaced or recomposed."""
    return [
        (turn["speaker"], " ".join(unicodedata.normalize("NFC", turn["text"]).split())) for turn in context
    ]


def twins(content: Content) -> dict[str, str]:
    """For each candidate's id, that of the first with the same text. Only systems' replies have twins.

    Each system keeps its own candidate, but people grade the text once.
    """
    if not compares(content):
        return {each["id"]: each["id"] for each in content["candidates"]}
    first: dict[str, str] = {}
    return {each["id"]: first.setdefault(each["text"].strip(), each["id"]) for each in content["candidates"]}
