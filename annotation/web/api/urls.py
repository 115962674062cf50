from django.urls import path

from annotation.web.api import labelling, reviewing

urlpatterns = [
    path("projects/<str:slug>/work/", labelling.work, name="api-work"),
    path("assignments/<int:pk>/", labelling.assignment, name="api-assignment"),
    path("assignments/<int:pk>/answer/", labelling.answer, name="api-answer"),
    path("assignments/<int:pk>/skip/", labelling.skip, name="api-skip"),
    path("assignments/<int:pk>/flag/", labelling.flag, name="api-flag"),
    path("projects/<str:slug>/answers/<int:pk>/", reviewing.answer_to_mend, name="api-answer-to-mend"),
    path("projects/<str:slug>/answers/<int:pk>/answer/", reviewing.decide, name="api-decide"),
]
