from django.urls import path

from nlu import forms, views

urlpatterns = [
    path("dashboard/", views.dashboard, name="dashboard"),
    path("paper/<int:pk>/", views.report, name="report"),
    path("labels/", views.labels, name="labels"),
    path("intents/<int:pk>/", views.label, {"form_class": forms.IntentForm}, name="intent"),
    path("slots/<int:pk>/", views.label, {"form_class": forms.SlotForm}, name="slot"),
]
