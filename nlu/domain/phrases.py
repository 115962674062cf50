"""Finding a phrase in an utterance, in any width, case or kana type, and tagging it."""

from annotation.core.search import searchable
from annotation.core.tokens import tokenise
from nlu.domain.spans import Span


def says(text: str, span: Span, phrase: str) -> bool:
    return searchable(text[span.start : span.end]) == searchable(phrase)


def occurrences(text: str, phrase: str, spans: list[Span]) -> list[tuple[int, int]]:
    """Only between the edges of words or of spans, so that 京都 is not found in 東京都."""
    sought = searchable(phrase)
    if sought not in searchable(text):
        return []
    stretches = [each[:2] for each in (*tokenise(text), *spans)]
    starts, ends = (sorted(set(edges)) for edges in zip(*stretches, strict=True))
    found: list[tuple[int, int]] = []
    for start in starts:
        if found and start < found[-1][1]:
            continue
        for end in (end for end in ends if end > start):
            if (piece := searchable(text[start:end])) == sought:
                found.append((start, end))
            if len(piece) >= len(sought):
                break
    return found


def tagged(spans: list[Span], places: list[tuple[int, int]], slot: str) -> list[Span] | None:
    """Spans that lie within a place give way. None if each place cuts into a span, or lies in one."""
    result, is_placed = spans, False
    for start, end in places:
        touched = [span for span in result if span.start < end and start < span.end]
        if all(start <= span.start and span.end <= end for span in touched):
            result, is_placed = (
                [*(span for span in result if span not in touched), Span(start, end, slot)],
                True,
            )
    return result if is_placed else None
