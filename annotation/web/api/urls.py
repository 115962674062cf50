from django.urls import path

from annotation.web.api import labelling

urlpatterns = [
    path("projects/<str:slug>/work/", labelling.work, name="api-work"),
    path("assignments/<int:pk>/", labelling.assignment, name="api-assignment"),
    path("assignments/<int:pk>/answer/", labelling.answer, name="api-answer"),
    path("assignments/<int:pk>/skip/", labelling.skip, name="api-skip"),
]
