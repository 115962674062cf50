"""An account's API tokens, and the API's own manual."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.accounts.models import User
from annotation.accounts.tokens import issue_token, rename_token
from annotation.forms.tokens import TokenForm
from annotation.projects.rights import may_issue_tokens
from annotation.web.access import posted


@login_required
@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    form, secret, may_issue = TokenForm(posted(request)), None, may_issue_tokens(request.user)
    if form.is_bound and not may_issue:
        raise PermissionDenied
    if form.is_valid():
        form, secret = TokenForm(), issue_token(request.user, form.cleaned_data["name"])
    context = {
        "form": form,
        "secret": secret,
        "may_issue": may_issue,
        "tokens": request.user.tokens.order_by("-pk"),
    }
    return render(request, "annotation/tokens.html", context)


@login_required
@require_POST
def change_token(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    form = TokenForm(request.POST, instance=get_object_or_404(request.user.tokens, pk=pk))
    if "revoke" in request.POST:
        form.instance.delete()
    elif form.is_valid():
        rename_token(form.instance, form.cleaned_data["name"])
    else:
        messages.error(request, str(form.errors["name"][0]))
    return redirect("tokens")


@login_required
def api_manual(request: HttpRequest) -> HttpResponse:
    return render(request, "annotation/api.html")
