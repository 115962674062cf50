"""Accounts, projects and the installation."""

from django.urls import URLPattern, path
from django.views.i18n import set_language

from annotation.web.pages import accounts, deletion, jobs, operations, people, projects

IN_PROJECT: list[URLPattern] = [
    path("", projects.overview, name="overview"),
    path("settings/", projects.settings, name="settings"),
    path("delete/", deletion.delete_project, name="delete-project"),
    path("anonymise/", deletion.anonymise_member, name="anonymise-member"),
    path("people/", people.people, name="people"),
    path("people/<int:pk>/suspend/", people.suspend_member, name="suspend-member"),
    path("invitations/<int:pk>/revoke/", people.revoke_invitation, name="revoke-invitation"),
    path("jobs/<int:pk>/cancel/", jobs.cancel_job, name="cancel-job"),
]

AT_ROOT = [
    path("", projects.home, name="home"),
    path("healthz", projects.healthz, name="healthz"),
    path("new/", projects.new_project, name="new-project"),
    path("deleted/<int:pk>/", deletion.deleted_project, name="deleted-project"),
    path("status/", operations.status_page, name="status"),
    path("audit/", operations.audit_log, name="audit"),
    path("accounts/", operations.accounts, name="accounts"),
    path("language/", set_language, name="set-language"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-out/", accounts.sign_out, name="sign-out"),
    path("password/", accounts.change_password, name="change-password"),
    path("password/<uidb64>/<token>/", accounts.set_password, name="set-password"),
    path("join/<slug:secret>/", accounts.join, name="join"),
]
