"""The synthetic NLU projects of `serve --demo`, and the tutorials' files."""

from annotation.files.jsonl import to_line
from annotation.kinds.demo import Demo
from annotation.projects.models import Project
from nlu import labels
from nlu.demo import assistant, log
from nlu.models import Intent


def _define_labels(project: Project) -> None:
    labels.add_labels(project, Intent, assistant.INTENTS)
    for name, (description, intents) in assistant.SLOTS.items():
        slot = project.slots.create(name=name, description=description)
        slot.intents.set(project.intents.filter(name__in=intents))


DEMOS: list[Demo[Project]] = [
    Demo(
        "demo-assistant",
        "スマホへのお願い（デモ）",
        assistant.GUIDELINE,
        assistant.records,
        _define_labels,
        is_trained=True,
    ),
    Demo("demo-log", "ラベルのないログ（デモ）", log.GUIDELINE, log.records),
]


def samples() -> dict[str, str]:
    new = ["函館の天気はどう？", "ハードロックを流してほしい", "おばあちゃんに電話をかけて", "ぬぽぺぎゅるる"]
    return {
        "log.txt": "".join(f"{line['text']}\n" for line in log.labelled()),
        "names.csv": "\ufeffslot,phrase,value\n" + "".join(f"{','.join(row)}\n" for row in log.names()),
        "new.jsonl": "".join(to_line({"id": f"n{at}", "text": text}) for at, text in enumerate(new, 1)),
    }
