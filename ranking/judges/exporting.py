"""A judge's judgments as a file that `judge --file` reads again."""

from collections.abc import Iterator

from django.http import StreamingHttpResponse

from annotation.accounts.models import User
from annotation.audit.log import log_action
from annotation.audit.models import Action
from annotation.files.jsonl import to_line
from annotation.privacy.showing import Veil
from annotation.results.files import attachment
from ranking.judges.models import Judge
from ranking.judges.reading import all_said, taught_items

MODEL_LABELLED = "model-labelled"


def export(judge: Judge, user: User | None) -> Iterator[str]:
    log_action(user, Action.EXPORT, judge.project, f"judge {judge.name}")
    return _lines(judge)


def download(judge: Judge, user: User) -> StreamingHttpResponse:
    name = f"{judge.project.slug}-judge-{judge.pk}-{MODEL_LABELLED}.jsonl"
    return attachment(map(str.encode, export(judge, user)), name)


def _lines(judge: Judge) -> Iterator[str]:
    veil, taught = Veil(judge.project), taught_items(judge)
    for item, said in all_said(judge):
        if not said:
            continue
        keys = [each["id"] for each in item.content["candidates"] if each["id"] in said]
        own = {key: said[key].grade or said[key].score for key in keys}
        line = veil.prediction({"id": item.key, "grades" if judge.gives_grades else "scores": own})
        line |= {"id": item.envelope["id"], "judge": judge.name, "source": MODEL_LABELLED}
        yield to_line(line | {"trained_on": True} if item.pk in taught else line)
