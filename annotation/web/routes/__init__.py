"""The pages' addresses, by subject."""

from django.urls import include, path

from annotation.web.routes import assistance, corrections, crowd, data, inference, site, work, workbench

_SUBJECTS = (site, work, crowd, data, workbench, inference, assistance, corrections)

urlpatterns = [
    *site.AT_ROOT,
    *crowd.AT_ROOT,
    path("p/<str:slug>/", include([route for subject in _SUBJECTS for route in subject.IN_PROJECT])),
]
