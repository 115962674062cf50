"""Schemathesis against the application in this process: no 500, and no reply that breaks the schema.

FUZZ_EXAMPLES=40 makes a longer run, and FUZZ_SEED another.
"""

import os
import random
import socket
from collections import Counter
from contextlib import suppress

import pytest
import schemathesis
import torch
from django.core.wsgi import get_wsgi_application
from django.test import Client
from hypothesis import Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from annotation.accounts.tokens import issue_token
from annotation.crowd.models import Worker
from annotation.operations import deleting
from annotation.projects.members import add_member
from nlu.labels import add_labels
from nlu.models import Slot
from tests.annotation.api.fitting import ids_for, request_for
from tests.annotation.web.furnished import furnish
from tests.quick_runs import predictor  # noqa: F401
from tests.samples import context, utterance
from tests.working import do_job

EXAMPLES, SEED = int(os.environ.get("FUZZ_EXAMPLES", 3)), int(os.environ.get("FUZZ_SEED", 11))
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
# These take away what the others work on, so they come last and in this order.
LAST = [
    "dictionaries_remove_dictionary",
    "judges_remove",
    "upkeep_anonymise",
    "runs_remove",
    "vectors_remove",
    "upkeep_delete_project",
]
JUDGES = "all_judges start endpoints preview one agreement judgments remove"
DICTIONARIES = "all_dictionaries add_dictionary take_from_train remove_dictionary phrases remove_phrase"
DISCOVERY = "groups make_groups group name split merge"
NOT_OF_KIND = {
    "nlu": {
        *(f"judges_{name}" for name in JUDGES.split()),
        *(f"reason_api_{name}" for name in ("show", "change", "counts")),
        "imports_mine",
        "editing_add_candidate",
        "systems_board",
        "systems_plan",
    },
    # A preview needs an endpoint, which tests/ranking/judges gives it.
    # A plan needs a pilot with systems, which tests/ranking/test_leaderboard.py gives it.
    "ranking": {
        *(f"dictionaries_{name}" for name in DICTIONARIES.split()),
        *(f"discovery_{name}" for name in DISCOVERY.split()),
        "judges_preview",
        "systems_plan",
        "nlu_all_labels",
        "nlu_add",
        "nlu_change",
        "nlu_merge",
        "nlu_delete",
    },
}


class Fuzzer:
    def __init__(self, project, user):
        self.project, self.seed = project, f"{SEED} {project.kind_name}"
        self.random = random.Random(self.seed)
        self.faults, self.served, self.statuses = {}, set(), Counter()
        self.sign_in(user)
        self.schema = schemathesis.openapi.from_wsgi(
            "/api/v1/schema/", get_wsgi_application(), headers=self.headers
        )
        self.operations = {name_of(each.ok()): each.ok() for each in self.schema.get_all_operations()}

    def sign_in(self, user):
        self.user, self.headers = user, {"Authorization": f"Token {issue_token(user)}"}

    def get(self, path):
        return Client(headers=self.headers).get(f"/api/v1/{path}").json()

    def send(self, case):
        reply, name = case.call(headers=self.headers), name_of(case.operation)
        self.statuses[reply.status_code] += 1
        try:
            case.validate_response(reply, checks=CHECKS)
        except FailureGroup as found:
            sent = (case.path_parameters, case.query, case.body)
            self.faults.setdefault(name, f"{str(found.exceptions[0])[:600]}\n{sent!a:.600}")
        if reply.status_code < 300:
            self.served.add(name)
        return reply.status_code < 300

    def addresses(self, operation, sort="slots"):
        known = {"slug": "p", "sort": sort}
        named = {name: value for name, value in known.items() if f"{{{name}}}" in operation.path}
        if "{id}" not in operation.path:
            return [named]
        return [named | {"id": pk} for pk in ids_for(operation.path, self.project, self.user, sort)]

    def fitting(self, operation, address):
        return request_for(name_of(operation), self.project, self.get, address.get("id", 0))

    def send_fitting(self, operation):
        """To each row in turn, the newest first, until one suits. A read goes to the first few anyway."""
        for tried, address in enumerate(reversed(self.addresses(operation))):
            values, parts = self.fitting(operation, address), {}
            if operation.body:
                has_file = "b'" in repr(values)
                parts = {
                    "body": values,
                    "media_type": "multipart/form-data" if has_file else "application/json",
                }
            case = operation.Case(path_parameters=address, **parts or {"query": values})
            if self.send(case) and (operation.method != "get" or tried >= 4):
                return

    def send_generated(self, operation, mode):
        cases = []

        @seed(self.seed)
        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(operation.as_strategy(generation_mode=mode))
        def gather(case):
            cases.append(case)

        with suppress(Unsatisfiable):  # some operations have nothing to get wrong
            gather()
        for case in cases:
            self.send(self.nearer(case))

    def nearer(self, case):
        """Most go to a real row, and half are a fitting request but for one generated value."""
        addresses = self.addresses(case.operation, self.random.choice(["slots", "intents"]))
        if addresses and self.random.random() < 0.85:
            case.path_parameters = self.random.choice(addresses)
            part = "body" if case.operation.body else "query"
            generated = getattr(case, part)
            if isinstance(generated, dict) and generated and self.random.random() < 0.5:
                fitting = self.fitting(case.operation, case.path_parameters)
                setattr(case, part, fitting | dict([self.random.choice(list(generated.items()))]))
                if "b'" in repr(fitting):
                    case.media_type = "multipart/form-data"
        return case


def name_of(operation):
    return operation.definition.raw["operationId"]


@pytest.fixture
def loopback_only(monkeypatch):
    look_up = socket.getaddrinfo

    def guarded(host, *more, **details):
        if host not in ("127.0.0.1", "localhost"):
            pytest.fail(f"The product looked up {host}.")
        return look_up(host, *more, **details)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture(params=["nlu", "ranking"])
def fuzzer(request, load, train, annotator, tmp_path, own_files, predictor, loopback_only):  # noqa: F811
    """A researcher of a project with one of everything. No worker runs, so what is queued stays queued."""
    project, plain = furnish(request.param, load, tmp_path), utterance if request.param == "nlu" else context
    for model in [("fast", "--set", "epochs=1") if request.param == "nlu" else ("random",)] * 2:
        project.promotions.create(run=train(*model), fallback=project.promotions.first())
    torch.set_flush_denormal(False)  # a training sets it, and Hypothesis cannot draw floats under it
    load([plain("twin") | {"id": f"twin-{split}", "split": split} for split in ("train", "test")])
    load([plain(f"open{number}") for number in range(8)], "--split", "train")
    held = [
        utterance(f"held{n}", f"雨{n}") if request.param == "nlu" else context(f"held{n}") for n in range(12)
    ]
    load(held, "--split", "test")
    if request.param == "nlu":
        load([utterance(f"raw{number}", f"天気{number}") for number in range(12)], "--split", "train")
        raw = list(project.items.filter(key__startswith="raw").values_list("text_digest", flat=True))
        add_labels(project, Slot, {"unused": ""})  # one that can be deleted
        for start in range(4):
            project.groups.create(digests=raw[start::4], words=["天気"], made_by=0)
    user = annotator(project, "rin", "researcher").user
    annotator(project, "colleague")
    issue_token(user, "spare")
    for slug in ("gone", "purged"):
        add_member(other := load([plain()], slug=slug), user, "researcher")
        deleting.delete(other, user)
    fuzzer = Fuzzer(project, user)
    for path in ("statistics", "method", "assistance/effect"):
        fuzzer.get(f"projects/p/{path}/")
    for job in project.jobs.filter(state="queued", task__in=["statistics", "method", "suggestion-effect"]):
        do_job(job.pk)
    return fuzzer


def test_no_request_is_a_fault_and_every_reply_fits_the_schema(fuzzer):
    by_name, researcher = fuzzer.operations, fuzzer.user
    early = [each for name, each in by_name.items() if name not in LAST]
    early.sort(key=lambda each: ["post", "put", "patch", "get", "delete"].index(each.method))
    labelling = [by_name[f"labelling_{name}"] for name in ("work", "assignment", "answer", "skip", "work")]

    fuzzer.send_fitting(by_name["imports_undo"])  # while no one has labelled
    for user in (Worker.objects.get().member.user, researcher):
        fuzzer.sign_in(user)
        for operation in labelling * 2:
            fuzzer.send_fitting(operation)
    for operation in early:
        fuzzer.send_fitting(operation)
    for operation in [*early, *map(by_name.get, LAST)]:
        if name_of(operation) in LAST:
            fuzzer.send_fitting(operation)
        for mode in schemathesis.GenerationMode:
            fuzzer.send_generated(operation, mode)

    print(sorted(fuzzer.statuses.items()))
    assert not fuzzer.faults, "\n\n".join(f"{name}: {fault}" for name, fault in fuzzer.faults.items())
    # A generated request may happen to reach a project of the other kind, so more can have been served.
    assert by_name.keys() - fuzzer.served - NOT_OF_KIND[fuzzer.project.kind_name] == set()
