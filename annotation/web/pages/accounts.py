"""Signing in, setting a password, and joining by invitation."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _

from annotation.accounts.attempts import forgive
from annotation.accounts.models import User
from annotation.forms.accounts import SignUpForm
from annotation.projects.members import accept, find_invitation
from annotation.web.access import posted


class _NewPassword(SetPasswordForm):
    def save(self, commit: bool = True) -> Any:
        forgive(self.user.get_username())
        super().save(commit=False).save(update_fields=["password"])  # the whole row could undo an anonymising
        return self.user


class _ChangedPassword(_NewPassword, PasswordChangeForm):
    pass


sign_in = auth_views.LoginView.as_view(template_name="annotation/sign_in.html")
sign_out = auth_views.LogoutView.as_view()
set_password = auth_views.PasswordResetConfirmView.as_view(
    form_class=_NewPassword,
    template_name="annotation/password.html",
    post_reset_login=True,
    success_url=reverse_lazy("home"),
)
change_password = auth_views.PasswordChangeView.as_view(
    form_class=_ChangedPassword, template_name="annotation/password.html", success_url=reverse_lazy("home")
)


def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = find_invitation(secret)
    if invitation is None:
        return render(request, "annotation/join.html", status=404)
    form = None if request.user.is_authenticated else SignUpForm(posted(request))
    if request.method != "POST" or (form and not form.is_valid()):
        return render(request, "annotation/join.html", {"invitation": invitation, "form": form})
    with transaction.atomic():
        user = form.save() if form else request.user
        assert isinstance(user, User)
        member = accept(invitation, user)
    if form:
        login(request, user)
    if not member.active:
        messages.error(request, _("A researcher has suspended your work in this project."))
        return redirect("home")
    return redirect("overview", invitation.project.slug)
