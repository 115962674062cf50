from django.test import Client

from annotation.accounts.models import ApiToken
from annotation.forms.tokens import TokenForm
from tests.samples import HOSTILE, utterance


def test_a_token_is_listed_named_and_revoked_by_its_owner_alone(load, api):
    project = load([utterance()])
    own, other = api(project, "annotator"), api(project)
    (token,) = own.rows("/tokens/")
    assert token.keys() == {"id", "name", "created_at", "last_used_at", "is_current"}
    assert token["is_current"] and token["last_used_at"]
    address = f"/tokens/{token['id']}/"
    other("delete", address, status=404)
    assert own("patch", address, {"name": "laptop"})["name"] == "laptop"
    assert own("patch", address, {"name": "x" * 101}, 400)["field"] == "name"
    own("delete", address, status=204)
    own("get", "/tokens/", status=401)


def test_the_page_shows_a_secret_once_and_makes_none_for_an_annotator(load, browser_of):
    project = load([utterance()])
    client = browser_of(project)
    secret = client.post("/tokens/", {"name": HOSTILE}).context["secret"]
    assert Client(headers={"Authorization": f"Token {secret}"}).get("/api/v1/projects/").json()["count"] == 1
    later = client.get("/tokens/")
    assert secret not in later.text and HOSTILE not in later.text

    annotator = browser_of(project, "annotator")
    assert annotator.post("/tokens/", {"name": "bot"}).status_code == 403
    assert annotator.post(f"/tokens/{later.context['tokens'][0].pk}/", {"revoke": ""}).status_code == 404


def test_naming_a_token_as_it_is_revoked_does_not_bring_it_back(load, api, monkeypatch):
    own = api(load([utterance()]))

    def revoke(form):
        ApiToken.objects.all().delete()

    monkeypatch.setattr(TokenForm, "clean", revoke)
    own("patch", f"/tokens/{ApiToken.objects.get().pk}/", {"name": "laptop"})
    own("get", "/tokens/", status=401)
