from django.urls import include, path

from ranking import views

urlpatterns = [
    path("dashboard/", views.dashboard, name="dashboard"),
    path("paper/<int:pk>/", views.report, name="report"),
    path("", include("ranking.judges.urls")),
]
