"""Label Studio's JSON: a list of tasks, each with its annotations. JSON-MIN is read too."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from annotation.domain import Json
from annotation.domain.files import Source, first_keys
from annotation.domain.formats import NO, SURE, Losses, Options, Raw
from annotation.domain.problems import Problem, located
from annotation.domain.problems import gettext_noop as _
from annotation.domain.shapes import Name, Shape, Whole, validate
from nlu.domain.spans import Span
from nlu.formats.losses import RELATIONS, first_intent, without_overlaps

OURS = "marubatsu"  # holds what Label Studio has no field for, and names the agreed label as a prediction


class _Result(Shape):
    type: str
    to_name: str = ""
    value: Json = {}


class _Annotation(Shape):
    result: list[_Result] = []
    completed_by: Any = None
    was_cancelled: bool = False
    ground_truth: bool = False
    marubatsu: Json = {}


class _Task(Shape):
    id: Name | None = None
    data: Json
    meta: Json | None = None
    annotations: list[_Annotation] = []
    predictions: list[Any] = []


class _Region(Shape):
    start: Whole
    end: Whole
    text: str | None = None
    labels: list[Name] = []


class _Choices(Shape):
    choices: list[Name]


def fit(file: Source, options: Options) -> int:
    is_json = file.head.lstrip().startswith(("[", "{"))
    has_keys = re.search(r'"(data"\s*:\s*\{|(completed_by|annotation_id)"\s*:)', file.head)
    is_native = first_keys(file) & {"candidates", "text"} and "annotation_id" not in first_keys(file)
    return SURE + 1 if is_json and has_keys and not is_native else NO  # JSON-MIN looks like doccano's


def read(files: Sequence[Source], options: Options) -> Iterator[Raw]:
    for file in files:
        results = (each for _line, task in islice(_tasks(file), options.most_rows) for each in _results(task))
        has_spans = any(result.type == "labels" for result in results)
        for line, task in _tasks(file):
            with located(file=file.name, line=line, field=f"id “{task.id}”" if task.id else ""):
                record = _record(task, has_spans, options.losses)
            yield Raw(record, file.name, line, f"id “{task.id}”" if task.id else "")


def _tasks(file: Source) -> Iterator[tuple[int, _Task]]:
    for line, raw in file.values():
        with located(file=file.name, line=line):
            task = validate(_Task, raw if "data" in raw else _in_full(raw))
        yield line, task


def _in_full(row: Json) -> Json:
    """JSON-MIN has a row for each annotation. Its choices cannot be told from data, unless named `intent`."""
    regions = {name for name, value in row.items() if isinstance(value, list) and "'start'" in str(value)}
    result = [{"type": "labels", "value": region} for name in sorted(regions) for region in row[name]]
    if isinstance(intent := row.get("intent"), str | dict):
        result.append(
            {"type": "choices", "value": intent if isinstance(intent, dict) else {"choices": [intent]}}
        )
    known = {"id", "intent", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", *regions}
    annotations = (
        [{"result": result, "completed_by": row.get("annotator")}] if row.get("annotation_id") else []
    )
    data = {name: value for name, value in row.items() if name not in known}
    return {"id": row.get("id"), "data": data, "annotations": annotations}


def _results(task: _Task) -> list[_Result]:
    return [result for annotation in task.annotations for result in annotation.result]


def _record(task: _Task, has_spans: bool, losses: Losses) -> Json:
    data = dict(task.data)
    ours = data.pop(OURS, None)
    texts = [name for name, value in data.items() if isinstance(value, str)]
    named = [result.to_name.lstrip("$") for result in _results(task)]
    if not (
        field := next((name for name in [*named, "text", *texts * (len(texts) == 1)] if name in texts), None)
    ):
        raise Problem("It is unclear which field is the text. Name it “text”.").at(field="data")
    text = data.pop(field)
    record = {"id": task.id, "text": text, "meta": data | (task.meta or {}) or None}
    record |= ours if isinstance(ours, dict) else {}
    answers: dict[str, Json] = {}
    for annotation in task.annotations:
        if annotation.was_cancelled or not (label := _label(annotation, text, has_spans, losses)):
            losses[_("Skipped or empty annotations, which were left out: {count}.")] += 1
        elif annotation.ground_truth:
            record |= label | {"final": True}
        else:
            name = _annotator(annotation)
            losses[_("Annotations that the same person's later one replaced: {count}.")] += name in answers
            answers[name] = {"annotator": name, **label}
    losses[_("Predictions, which are no answers and were left out: {count}.")] += sum(
        not isinstance(each, dict) or each.get("model_version") != OURS for each in task.predictions
    )
    return record | {"annotations": list(answers.values())}


def _annotator(annotation: _Annotation) -> str:
    user = annotation.completed_by
    name = (user.get("email") or user.get("id")) if isinstance(user, dict) else user
    return str(annotation.marubatsu.get("annotator") or name or "Label Studio")


def _label(annotation: _Annotation, text: str, has_spans: bool, losses: Losses) -> Json:
    intents, spans = [], []
    for result in annotation.result:
        if result.type == "choices" and "start" not in result.value:
            intents += validate(_Choices, result.value).choices
        elif result.type == "labels":
            region = validate(_Region, result.value)
            spans += [Span(*_offsets(region, text), label) for label in region.labels]
        else:
            other = _("Results that are neither labels nor choices, which were left out: {count}.")
            losses[RELATIONS if result.type == "relation" else other] += 1
    label = first_intent(intents, losses)
    if spans or annotation.marubatsu.get("has_slots", has_spans):
        label["slots"] = without_overlaps(spans, losses)
    return label


def _offsets(region: _Region, text: str) -> tuple[int, int]:
    """Some versions count as a browser does, where an emoji is two and CRLF one. The quoted words tell."""
    if region.text is None or text[region.start : region.end] == region.text:
        return region.start, region.end
    quoted = region.text.replace("\\n", "").split()
    for unit in (r"(?s).", r"(?s)\r\n|."):
        for wide in (1, 2):
            places = [
                found.start()
                for found in re.finditer(unit, text)
                for _half in range(wide if found[0] > "\uffff" else 1)
            ] + [len(text)]
            if 0 <= region.start < region.end < len(places):
                start, end = places[region.start], places[region.end]
                if "".join(text[start:end].split()) == "".join(quoted):
                    return start, end
    raise Problem(
        "The span [{start}, {end}) quotes “{words}”, but the text has other words there.",
        start=region.start,
        end=region.end,
        words=region.text[:40],
    )
