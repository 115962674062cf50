from django.urls import include, path

from ranking import views
from ranking.systems import reason_views
from ranking.systems import views as systems

urlpatterns = [
    path("dashboard/", views.dashboard, name="dashboard"),
    path("paper/<int:pk>/", views.report, name="report"),
    path("leaderboard/", systems.board, name="leaderboard"),
    path("leaderboard/side-by-side/", systems.side_by_side, name="side-by-side"),
    path("planner/", systems.plan, name="planner"),
    path("reasons/", reason_views.page, name="reasons"),
    path("", include("ranking.judges.urls")),
]
