"""A crowd worker's way in and out. The link is all that they have, so these pages need no sign-in."""

from urllib.parse import quote

from django.conf import settings
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotation.accounts.addresses import client_address
from annotation.crowd import entering, working
from annotation.crowd.models import Campaign, Participation, Worker
from annotation.domain import Json
from annotation.domain.problems import Problem
from annotation.projects.members import live_projects
from annotation.web.access import whole_number
from annotation.web.addresses import link_to

_KNOWN = "crowd_workers"  # in the session: this browser's return token for each project


def personal_link(worker: Worker, request: HttpRequest) -> str:
    return link_to(reverse("crowd-return", args=[entering.return_token(worker)]), request)


@never_cache
def entry(request: HttpRequest, key: str) -> HttpResponse:
    campaign = _campaign_or_404(key)
    context: Json = {"campaign": campaign}
    try:
        platform_id = entering.platform_id_in(request.GET.get(campaign.id_parameter, ""))
        worker = _known_worker(request, campaign)
        worker = worker if worker and entering.is_same_person(worker, platform_id) else None
        agreed = campaign.participations.filter(worker=worker, consent_version=campaign.consent_version)
        if participation := agreed.first():
            entering.resume(participation)
            return _go_on(request, participation.worker, participation)
        entering.check_entry(campaign, worker, platform_id)
        context |= {"may_enter": True, "is_back": bool(worker)}
        if "agree" in request.POST:
            version = whole_number(request.POST["agree"])
            participation = entering.enter(campaign, worker, platform_id, version, client_address(request))
            return _go_on(request, participation.worker)
    except Problem as problem:
        return render(request, "annotation/crowd/entry.html", context | {"problem": problem}, status=403)
    return render(request, "annotation/crowd/entry.html", context)


@never_cache
def come_back(request: HttpRequest, token: str) -> HttpResponse:
    worker = entering.worker_of(token)
    if worker is None or not live_projects().filter(pk=worker.member.project_id).exists():
        raise Http404
    if request.method != "POST":  # so that a link in a page or a chat cannot switch someone's account
        return render(request, "annotation/crowd/come_back.html", {"worker": worker})
    return _go_on(request, worker)


@never_cache
def end(request: HttpRequest, key: str) -> HttpResponse:
    """Also for someone who was suspended, and so is kept from the project's own pages."""
    campaign = _campaign_or_404(key)
    participation = campaign.participations.filter(worker=_known_worker(request, campaign)).first()
    if participation is None:
        return redirect("crowd-entry", key)
    ending = working.ending_of(participation.worker.member, participation)
    if ending is None or (ending == working.Stop.NEW_CONSENT and "decline" not in request.GET):
        return redirect("crowd-entry", key)
    working.finish(participation)
    context = {
        "campaign": campaign,
        "participation": participation,
        "ending": ending,
        "items": participation.items_paid,
        "return_address": campaign.return_address.replace("{code}", quote(participation.code, safe="")),
        "personal_link": personal_link(participation.worker, request),
    }
    return render(request, "annotation/crowd/end.html", context)


def _campaign_or_404(key: str) -> Campaign:
    return get_object_or_404(Campaign, key=key, project__in=live_projects())


def _known_worker(request: HttpRequest, campaign: Campaign) -> Worker | None:
    return entering.worker_of(request.session.get(_KNOWN, {}).get(str(campaign.project_id), ""))


def _go_on(request: HttpRequest, worker: Worker, participation: Participation | None = None) -> HttpResponse:
    member = worker.member
    known = request.session.get(_KNOWN, {}) | {str(member.project_id): entering.return_token(worker)}
    if request.user != member.user:  # signing in again would spoil the CSRF token of an open screen
        login(request, member.user, backend=settings.AUTHENTICATION_BACKENDS[-1])
    request.session[_KNOWN] = known
    participation = participation or working.participation_of(member)
    assert participation
    if working.ending_of(member, participation):
        return redirect("crowd-end", participation.campaign.key)
    return redirect("label", member.project.slug)
