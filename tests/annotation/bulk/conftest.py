import pytest

from tests.annotation.changes.conftest import large  # noqa: F401
from tests.samples import span, utterance


def votes(intent, *slots):
    return [{"annotator": name, "intent": intent, "slots": list(slots)} for name in "abc"]


@pytest.fixture
def project(load):
    train, city = {"split": "train"}, span(0, 2)
    return load(
        [
            utterance("voted", "京都の宿", annotations=votes("Weather", city), group="g", **train),
            utterance("final", "京都と東京都の宿", intent="Weather", slots=[], group="g", **train),
            utterance("open", "京都で泊まれる宿", **train),
            utterance("held", "京都の安い宿", intent="Weather", slots=[city], split="test"),
            utterance("right", "奈良の宿", intent="Hotel", slots=[span(0, 2, "place")], **train),
        ]
    )


class Api:
    def __init__(self, person):
        self.person, self.project = person, person.member.project

    def ticked(self, *keys):
        items = self.project.items.model.objects.filter(project=self.project, key__in=keys)
        return "ids=" + ",".join(str(item.pk) for item in items)

    def post(self, path, status, body=None):
        reply = self.person.post(f"projects/{self.project.slug}/{path}/", body)
        assert reply.status_code == status, reply.text
        return reply.json()

    def preview(self, action, chosen="", **values):
        return self.post("bulk/preview", 200, {"action": action, "filter": chosen, **values})

    def act(self, action, chosen="", status=201, **values):
        return self.post("bulk", status, {"action": action, "filter": chosen, **values})

    def undo(self, change, status=201):
        return self.post(f"changes/{change['id']}/undo", status)


@pytest.fixture
def api(project, annotator):
    return Api(annotator(project, "boss", "researcher"))


@pytest.fixture
def records(export):
    return lambda: {record["id"]: record for record in export()}
