"""Tasks for a Label Studio project with a `Text` named text, `Labels` label and `Choices` intent."""

from collections.abc import Iterable, Iterator

from annotation.domain import Json
from annotation.domain.formats import Losses
from annotation.domain.jsonl import to_json
from annotation.domain.spools import encoded
from nlu.formats.label_studio import OURS


def write(records: Iterable[Json], losses: Losses) -> Iterator[bytes]:
    def lines() -> Iterator[str]:
        yield "["
        for number, record in enumerate(records):
            yield f"{',' * bool(number)}\n{to_json(_task(record))}"
        yield "\n]\n"

    return encoded(lines())


def _task(record: Json) -> Json:
    text, answers = record["text"], record.get("annotations", [])
    envelope = {name: record[name] for name in ("id", "group", "split", "overlap") if name in record}
    task = {"data": {"text": text, OURS: envelope}, "meta": record.get("meta") or {}}
    task["annotations"] = annotations = [_annotation(answer, text) for answer in answers]
    if record.keys() & {"intent", "slots"}:
        label = _annotation(record, text)
        if record.get("final") or not answers:
            annotations.append(label | {"ground_truth": True})
        else:
            task["predictions"] = [{"model_version": OURS, "result": label["result"]}]
    return task


def _annotation(label: Json, text: str) -> Json:
    def result(sort: str, name: str, value: Json) -> Json:
        return {"type": sort, "from_name": name, "to_name": "text", "value": value}

    results = [result("choices", "intent", {"choices": [label["intent"]]})] if "intent" in label else []
    for slot in label.get("slots", ()):
        start, end = slot["start"], slot["end"]
        region = {"start": start, "end": end, "text": text[start:end], "labels": [slot["label"]]}
        results.append(result("labels", "label", region) | {"id": f"s{start}"})
    return {"result": results, OURS: {"annotator": label.get("annotator"), "has_slots": "slots" in label}}
