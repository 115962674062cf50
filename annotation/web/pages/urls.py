from django.urls import include, path
from django.views.i18n import set_language

from annotation.web.pages import (
    accounts,
    data,
    items,
    jobs,
    labelling,
    people,
    projects,
    runs,
    studies,
    vectors,
)

project_urls = [
    path("", projects.overview, name="overview"),
    path("settings/", projects.settings, name="settings"),
    path("people/", people.people, name="people"),
    path("people/<int:pk>/suspend/", people.suspend_member, name="suspend-member"),
    path("invitations/<int:pk>/revoke/", people.revoke_invitation, name="revoke-invitation"),
    path("data/", data.data, name="data"),
    path("data/download/", data.download, name="download"),
    path("jobs/<int:pk>/cancel/", jobs.cancel_job, name="cancel-job"),
    path("items/", items.items, name="items"),
    path("items/<int:pk>/", items.item, name="item"),
    path("label/", labelling.label, name="label"),
    path("label/skipped/", labelling.restore_skipped, name="restore-skipped"),
    path("answers/", labelling.my_answers, name="my-answers"),
    path("runs/", runs.runs, name="runs"),
    path("runs/new/", runs.new_run, name="new-run"),
    path("runs/<int:pk>/", runs.run, name="run"),
    path("paper/", studies.studies, name="studies"),
    path("paper/<int:pk>/", studies.study, name="study"),
    path("paper/<int:pk>/cancel/", studies.cancel_study, name="cancel-study"),
    path("vectors/", vectors.all_vectors, name="vectors"),
    path("vectors/<int:pk>/", vectors.one_set, name="vector-set"),
]

urlpatterns = [
    path("", projects.home, name="home"),
    path("healthz", projects.healthz, name="healthz"),
    path("new/", projects.new_project, name="new-project"),
    path("language/", set_language, name="set-language"),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-out/", accounts.sign_out, name="sign-out"),
    path("password/", accounts.change_password, name="change-password"),
    path("password/<uidb64>/<token>/", accounts.set_password, name="set-password"),
    path("join/<slug:secret>/", accounts.join, name="join"),
    path("p/<str:slug>/", include(project_urls)),
]
