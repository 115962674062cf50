from django.urls import path

from nlu import forms, label_views, views
from nlu.dictionaries import views as dictionary_views
from nlu.discovery import views as discovery

urlpatterns = [
    path("dashboard/", views.dashboard, name="dashboard"),
    path("paper/<int:pk>/", views.report, name="report"),
    path("discover/", discovery.groups, name="discover"),
    path("discover/<int:pk>/", discovery.group, name="group"),
    path("labels/", label_views.labels, name="labels"),
    path("dictionaries/", dictionary_views.dictionaries, name="dictionaries"),
    path("dictionaries/<int:pk>/", dictionary_views.download, name="dictionary-file"),
    path("intents/<int:pk>/", label_views.label, {"form_class": forms.IntentForm}, name="intent"),
    path("slots/<int:pk>/", label_views.label, {"form_class": forms.SlotForm}, name="slot"),
]
