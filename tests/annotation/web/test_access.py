"""Every address, as every kind of visitor."""

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve, reverse

from annotation.domain.files import Source
from annotation.jobs.attempts import Progress
from annotation.quality.statistics import STATISTICS_TASK, request_statistics
from annotation.quality.tasks import statistics_job
from annotation.training.recipes import Recipe
from annotation.training.runs import queue_run
from annotation.training.vectors import add_vectors
from tests.samples import HOSTILE, labelled_contexts, labelled_utterances, span, utterance, votes

ROLES = ["outsider", "annotator", "reviewer", "researcher"]
LEAST_ROLE = {
    "annotator": ["overview", "label", "my-answers", "restore-skipped"],
    "reviewer": ["items", "item", "decide", "review", "mend"],
    "researcher": [
        *["settings", "people", "suspend-member", "revoke-invitation", "data", "download", "cancel-job"],
        *["runs", "new-run", "run", "studies", "study", "cancel-study", "vectors", "vector-set"],
        *["quality", "member-quality", "reject-member"],
        *["ranking:dashboard", "ranking:report", "nlu:report"],
        *["nlu:dashboard", "nlu:labels", "nlu:intent", "nlu:slot"],
    ],
}


def routes(resolver, namespace="", arguments=()):
    for entry in resolver.url_patterns:
        names = (*arguments, *entry.pattern.converters)
        if isinstance(entry, URLResolver):
            yield from routes(entry, f"{entry.namespace}:" if entry.namespace else namespace, names)
        else:
            yield namespace + entry.name, names


PROJECT_PAGES = {
    name: names for name, names in routes(get_resolver()) if "slug" in names and not name.startswith("api-")
}


def test_every_project_page_has_an_expectation():
    assert sorted(PROJECT_PAGES) == sorted(name for names in LEAST_ROLE.values() for name in names)


@pytest.fixture(params=["ranking", "nlu"])
def project(request, load, tmp_path):
    """Its texts, labels and names are all hostile."""
    if request.param == "nlu":
        odd = utterance(
            HOSTILE,
            HOSTILE,
            annotations=[{"annotator": HOSTILE, "intent": HOSTILE, "slots": [span(0, 4, HOSTILE)]}],
        )
        records = labelled_utterances(30)
    else:
        candidates = [{"text": HOSTILE, "votes": votes("O", [HOSTILE])}]
        odd = {"id": HOSTILE, "context": [{"speaker": "user", "text": HOSTILE}], "candidates": candidates}
        records = labelled_contexts(30)
    project = load(
        [odd | {"group": HOSTILE, "meta": {HOSTILE: HOSTILE}}, *records], "--split", "train", "--overlap", 1
    )
    project.name = project.guideline = HOSTILE
    project.save()
    queue_run(project, Recipe(next(iter(project.kind.models)), study=project.studies.create()))
    (tmp_path / "v.txt").write_text("<b>x</b> 1 0\n")
    add_vectors(HOSTILE, Source.at(tmp_path / "v.txt"), 10, Progress(), project)
    request_statistics(project)
    statistics_job(project.jobs.get(task=STATISTICS_TASK).pk)
    return project


def addresses(project):
    rows = {
        "item": project.items,
        "member-quality": project.members,
        "study": project.studies,
        "vector-set": project.vectors,
        "run": project.runs,
        "nlu:intent": project.intents,
        "nlu:slot": project.slots,
    }
    for least, names in LEAST_ROLE.items():
        for name in names:
            if name.partition(":")[0] in (name, project.kind_name):
                pk = (
                    [rows[name].earliest("pk").pk if name in rows else 1]
                    if "pk" in PROJECT_PAGES[name]
                    else []
                )
                yield least, reverse(name, args=[project.slug, *pk])


def is_report(address):
    """It exists only once a run has finished; the tests of studies open it."""
    return resolve(address).url_name == "report"


def test_a_page_opens_from_its_role_upwards_and_text_stays_text(project, browser_of):
    for role in ROLES:
        client = browser_of(None if role == "outsider" else project, role)
        for least, address in addresses(project):
            reply = client.get(address)
            if ROLES.index(role) >= ROLES.index(least):
                assert reply.status_code in ((404,) if is_report(address) else (200, 302, 405)), (
                    role,
                    address,
                )
            else:
                refusal = 404 if role == "outsider" else 403
                assert reply.status_code == client.post(address).status_code == refusal, (role, address)
            assert reply.streaming or "<img src=x" not in reply.text, address


def test_a_stranger_is_sent_to_sign_in(project):
    for _, address in addresses(project):
        assert Client().get(address).url.startswith("/sign-in/")
    assert Client().post("/api/v1/projects/p/work/").status_code == 401
    assert (
        Client().post("/api/v1/projects/p/work/", headers={"Authorization": "Token wrong"}).status_code == 401
    )
    assert Client().get("/healthz").status_code == 200


def test_rows_of_another_project_are_not_found_through_ones_own(project, load, browser_of):
    client = browser_of(load([utterance()], slug="own"))
    item, run = project.items.first(), project.runs.get()
    for address in (
        f"/p/own/items/{item.pk}/",
        f"/p/own/runs/{run.pk}/",
        f"/p/own/vectors/{project.vectors.get().pk}/",
        f"/p/own/paper/{run.study_id}/",
        "/p/own/ranking/dashboard/",
    ):
        assert client.get(address).status_code == 404
    assert client.post(f"/p/own/jobs/{run.job_id}/cancel/").status_code == 404


def test_every_page_opens_in_japanese(project, browser_of):
    client = browser_of(project)
    for _, address in addresses(project):
        reply = client.get(address, headers={"Accept-Language": "ja"})
        assert reply.status_code == 405 or reply.streaming or "ログアウト" in reply.text, address
