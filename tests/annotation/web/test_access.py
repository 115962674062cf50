"""Every address, as every kind of visitor."""

import pytest
from django.core.files.storage import default_storage
from django.test import Client

from annotation.crowd.models import Worker
from tests.annotation.web.furnished import ROUTES, addresses, furnish
from tests.samples import utterance

SIGNED_IN = {"crowd worker", "annotator", "reviewer", "researcher", "other researcher"}
EXPECTED = [
    (
        {"stranger", *SIGNED_IN},
        "healthz set-language sign-in sign-out set-password join crowd-entry crowd-end crowd-return",
    ),
    (SIGNED_IN, "home change-password tokens token api-manual api-schema api-tokens api-token api-projects"),
    (SIGNED_IN, "api-recognise"),  # as api-projects, it asks who may create one once the request is whole
    (SIGNED_IN, "deleted-project api-deleted api-restore api-purge"),  # each finds only one's own
    ({"researcher", "other researcher"}, "new-project status audit api-status api-audit"),
    (set(), "accounts"),
    ({"crowd worker"}, "api-assignment api-answer api-skip api-flag"),  # it is theirs
    (
        SIGNED_IN - {"other researcher"},
        "overview label my-answers restore-skipped api-work api-project api-my-answers api-skipped",
    ),
    (
        {"reviewer", "researcher"},
        """items item decide review edit-final doubts
        api-items api-item api-review api-decision api-flags api-doubts api-answer-to-edit api-decide
        api-label-to-edit api-edit-label item-row api-item-label inconsistencies api-inconsistencies
        bulk changes change undo-change api-changes api-change api-undo-change api-bulk api-bulk-preview""",
    ),
    (
        {"researcher"},
        """settings delete-project anonymise-member people suspend-member revoke-invitation cancel-job
        quality member-quality reject-member gold make-gold privacy
        campaigns new-campaign campaign edit-campaign open-campaign pay-sheet crowd-worker
        edit-item add-item api-item-texts api-item-candidates
        data upload undo-import example-table download exported
        runs new-run run examples compare curve outside delete-run delete-vectors method
        studies study cancel-study vectors vector-set playground live roll-back promote bundle
        pins pin-item threshold api-pins api-pin api-threshold nlu:dictionaries nlu:dictionary-file
        api-dictionaries api-dictionary-from-train api-dictionary api-phrases api-phrase
        assistance refresh-assistance find-doubts queue-sample api-queue-sample api-next
        ranking:leaderboard ranking:side-by-side ranking:planner api-systems api-plan
        nlu:discover nlu:group api-groups api-merge-groups api-group api-name-group api-split-group
        ranking:reasons api-reasons api-reason-counts
        ranking:dashboard ranking:report nlu:dashboard nlu:report nlu:labels nlu:intent nlu:slot
        api-predict api-bad-cases api-promotions api-roll-back api-bundle api-overview api-settings
        api-members api-member api-suspension api-rejection api-anonymise api-invitations api-invitation
        api-statistics api-imports api-preview api-mine api-import api-exports api-export api-export-file
        api-jobs api-job api-cancel-job api-gold api-gold-rules api-item-gold api-privacy api-personal-details
        api-campaigns api-campaign api-open-campaign api-codes api-pay-sheet
        api-assistance api-refresh-assistance api-assistance-effect api-models api-runs api-outside api-run
        api-comparison api-examples api-review-example api-predict-train api-curve api-method
        api-studies api-study-report api-cancel-study api-vectors api-train-vectors api-vector-set
        ranking:judges ranking:judge ranking:judgments ranking:delete-judge
        api-judges api-judge api-judge-endpoints api-judge-preview api-judge-agreement api-judgments
        api-labels api-label api-merge-label""",
    ),
]
ADMITTED = {name: visitors for visitors, names in EXPECTED for name in names.split()}


def test_every_address_has_an_expectation():
    assert sorted(ROUTES) == sorted(name for _, names in EXPECTED for name in names.split())


@pytest.fixture(params=["ranking", "nlu"])
def project(request, load, tmp_path):
    return furnish(request.param, load, tmp_path)


def refusals(visitor, name):
    """Outsiders cannot learn what exists. The API's 405 comes before its look at the project."""
    is_api = name.startswith("api-") and name != "api-manual"
    if visitor == "stranger":
        return {401} if is_api else {302}
    is_hidden = ADMITTED[name] == {"crowd worker"} or (
        visitor == "other researcher" and "slug" in ROUTES[name]
    )
    return {404 if is_hidden else 403} | ({405} if is_api else set())


def test_each_visitor_reaches_just_their_addresses_and_text_stays_text(project, load, browser_of):
    clients = {role: browser_of(project, role) for role in ("annotator", "reviewer", "researcher")}
    clients["other researcher"] = browser_of(load([utterance()], slug="own"), name="other")
    clients["stranger"], clients["crowd worker"] = Client(), Client()
    clients["crowd worker"].force_login(Worker.objects.get().member.user)
    wrong = []
    for name, address in addresses(project).items():
        for visitor, client in clients.items():
            if visitor in ADMITTED[name]:
                reply = client.get(address)
                is_page = reply.get("Content-Type", "").startswith("text/html") and not reply.streaming
                if reply.status_code in (401, 403) or (is_page and "<img src=x" in reply.text):
                    wrong.append((visitor, name, reply.status_code))
                continue
            replies = [
                client.generic(method, address) for method in ("GET", "POST", "PUT", "PATCH", "DELETE")
            ]
            statuses = {reply.status_code for reply in replies}
            to_sign_in = all(
                reply.url.startswith("/sign-in/") for reply in replies if reply.status_code == 302
            )
            if not statuses <= refusals(visitor, name) or statuses == {405} or not to_sign_in:
                wrong.append((visitor, name, statuses))
    assert wrong == []


def test_no_stored_file_has_an_address(project, browser_of):
    name = f"{project.runs.first().folder}/predictions.jsonl"
    assert default_storage.exists(name)
    for folder in ("", "media/", "files/", "static/"):
        assert browser_of(project).get(f"/{folder}{name}").status_code == 404
    assert (
        Client().post("/api/v1/projects/p/work/", headers={"Authorization": "Token wrong"}).status_code == 401
    )


def test_rows_of_another_project_are_not_found_through_ones_own(project, load, browser_of):
    client = browser_of(load([utterance()], slug="own"))
    for name in (
        "item",
        "run",
        "campaign",
        "crowd-worker",
        "study",
        "vector-set",
        "member-quality",
        "promote",
    ):
        assert client.get(addresses(project)[name].replace("/p/p/", "/p/own/")).status_code == 404, name
    assert client.get("/p/own/ranking/dashboard/").status_code == 404
    assert client.post(f"/p/own/jobs/{project.runs.first().job_id}/cancel/").status_code == 404


def test_every_page_opens_in_japanese(project, browser_of):
    client = browser_of(project)
    for name, address in addresses(project).items():
        reply = client.get(address, headers={"Accept-Language": "ja"}, follow=True)
        if (
            name not in ("api-manual", "item-row")  # another tool's page, and a part of one
            and reply.get("Content-Type", "").startswith("text/html")
            and reply.status_code == 200
        ):
            assert "ログアウト" in reply.text, name
