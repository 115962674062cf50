from django.urls import path

from nlu import forms, label_views, views

urlpatterns = [
    path("dashboard/", views.dashboard, name="dashboard"),
    path("paper/<int:pk>/", views.report, name="report"),
    path("labels/", label_views.labels, name="labels"),
    path("intents/<int:pk>/", label_views.label, {"form_class": forms.IntentForm}, name="intent"),
    path("slots/<int:pk>/", label_views.label, {"form_class": forms.SlotForm}, name="slot"),
]
