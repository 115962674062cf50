"""Contexts whose candidates name the system that wrote them."""

from ranking.domain.types import Content


def compares(content: Content) -> bool:
    return any("system" in each for each in content["candidates"])


def systems_of(content: Content) -> set[str]:
    return {each["system"] for each in content["candidates"] if "system" in each}


def twins(content: Content) -> dict[str, str]:
    """For each candidate's id, that of the first with the same text. Only systems' replies have twins.

    Each system keeps its own candidate, but people grade the text once.
    """
    if not compares(content):
        return {each["id"]: each["id"] for each in content["candidates"]}
    first: dict[str, str] = {}
    return {each["id"]: first.setdefault(each["text"].strip(), each["id"]) for each in content["candidates"]}
