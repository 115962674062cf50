"""The ○/△/× tool's pages of candidates, and what makes an answer whole."""

import random
import secrets
from collections.abc import Callable, Collection, Iterator, Mapping

from pydantic import Field

from annotation.core.batches import batched
from annotation.core.problems import Problem, located
from annotation.core.shapes import Shape, validate
from annotation.core.splits import digest
from ranking.domain.finds import display_order
from ranking.domain.records import Grade
from ranking.domain.rules import CIRCLE, Rules
from ranking.domain.systems import compares, twins
from ranking.domain.types import Answer, Content, Graded, Layout, Screen


class _Answer(Shape):
    grades: dict[str, Grade]
    passed: bool = Field(default=False, alias="pass")
    reasons: dict[str, str | None] | None = None


def lay_out(judgments: Graded, overlap: int, rules: Rules) -> Layout:
    """People get the same pages, so that votes meet, but each in an order and under ids of their own."""
    if compares(judgments.content):
        return lay_out_page(list(set(twins(judgments.content).values())), rules)
    return lay_out_pages(display_order(judgments, overlap, rules), rules.page_size)


def lay_out_pages(keys: list[str], page_size: int) -> Layout:
    order = [key for page in batched(keys, page_size) for key in random.sample(page, len(page))]
    return {"order": order, "ids": [secrets.token_hex(6) for _ in order], "page_size": page_size}


def lay_out_page(keys: list[str], rules: Rules) -> Layout:
    """All at once, and no ○ is required: every system may have failed, and none must gain by that."""
    return lay_out_pages(keys, max(len(keys), rules.page_size)) | {"needs_no_circle": True}


def lay_out_again(content: Content, answer: Answer) -> Layout:
    """One page of what was graded. A reviewer may find that none deserves ○."""
    graded = [each for each in content["candidates"] if each["id"] in answer["grades"]]
    if compares(content):  # a system has the same place and id in every context, so these go by the text
        by_text = {
            digest(f"{content['context'][-1]['text']}\n{each['text'].strip()}"): each for each in graded
        }
        shown = {name[:12]: by_text[name]["id"] for name in sorted(by_text)}
    else:
        shown = {digest(each["id"])[:12]: each["id"] for each in graded}
    return {"order": list(shown.values()), "ids": list(shown), "page_size": len(shown), "is_review": True}


def present(content: Content, layout: Layout, rules: Rules) -> Screen:
    texts = {each["id"]: each["text"] for each in content["candidates"]}
    return {
        "context": content["context"],
        "candidates": [{"id": shown, "text": texts[key]} for shown, key in _shown(layout)],
        "page_size": layout["page_size"],
        "require_circle": _requires_circle(layout, rules),
    }


def clean_answer(
    content: Content, layout: Layout, sent: object, rules: Rules, known_reasons: Callable[[], Collection[str]]
) -> Answer:
    """The project's reasons are read only for an answer that gives one."""
    answer = validate(_Answer, sent)
    ids, page_size = layout["ids"], layout["page_size"]
    with located(field="grades"):
        if strangers := answer.grades.keys() - set(ids):
            raise Problem("“{id}” is not the id of a candidate in this assignment.", id=min(strangers)[:40])
        furthest = max((ids.index(key) for key in answer.grades), default=0)
        seen = ids[: (furthest // page_size + 1) * page_size]
        if ungraded := len(seen) - len(answer.grades):
            raise Problem("Grade whole pages of candidates. Still without a grade: {count}.", count=ungraded)
    has_circle = CIRCLE in answer.grades.values()
    if answer.passed:
        if has_circle:
            raise Problem("A pass says that no candidate deserves ○, but one has it.").at(field="pass")
        if len(seen) <= page_size < len(ids):
            raise Problem("Grade one more page of candidates before passing.").at(field="pass")
    elif not has_circle and _requires_circle(layout, rules):
        raise Problem("At least one ○ is required. Show more candidates, or pass.").at(field="grades")
    cleaned: Answer = {"grades": _by_own_id(content, layout, answer.grades), "pass": answer.passed}
    if reasons := {shown: reason for shown, reason in (answer.reasons or {}).items() if reason}:
        with located(field="reasons"):
            _check_reasons(reasons, answer.grades, known_reasons())
        cleaned["reasons"] = _by_own_id(content, layout, reasons)
    return cleaned


def _check_reasons(reasons: Mapping[str, str], grades: Mapping[str, str], known: Collection[str]) -> None:
    for shown, reason in reasons.items():
        if grades.get(shown, CIRCLE) == CIRCLE:
            raise Problem("Only △ and × take a reason.")
        if reason not in known:
            raise Problem("“{value}” is not one of {choices}.", value=reason[:40], choices=", ".join(known))


def _by_own_id(content: Content, layout: Layout, said: Mapping[str, str]) -> dict[str, str]:
    """Twins each get what was said of the one on show, so they keep it if either text is corrected later."""
    first = twins(content)
    own = {key: said[shown] for shown, key in _shown(layout) if shown in said and key in first}
    by_first = {first[key]: value for key, value in own.items()}
    return {key: own.get(key, by_first[twin]) for key, twin in first.items() if twin in by_first}


def present_answer(layout: Layout, stored: Answer) -> Answer:
    def by_shown_id(said: Mapping[str, str]) -> dict[str, str]:
        return {shown: said[key] for shown, key in _shown(layout) if key in said}

    answer: Answer = {"grades": by_shown_id(stored["grades"]), "pass": stored.get("pass", False)}
    reasons = {} if layout.get("is_review") else by_shown_id(stored.get("reasons", {}))
    return answer | {"reasons": reasons} if reasons else answer


def _shown(layout: Layout) -> Iterator[tuple[str, str]]:
    """The opaque id of each candidate, and its own."""
    return zip(layout["ids"], layout["order"], strict=True)


def _requires_circle(layout: Layout, rules: Rules) -> bool:
    is_exempt = layout.get("is_review") or layout.get("needs_no_circle")
    return rules.require_circle and len(layout["ids"]) > 1 and not is_exempt
