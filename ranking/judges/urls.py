from django.urls import path

from ranking.judges import views

urlpatterns = [
    path("judges/", views.all_judges, name="judges"),
    path("judges/<int:pk>/", views.one, name="judge"),
    path("judges/<int:pk>/judgments/", views.download, name="judgments"),
    path("judges/<int:pk>/delete/", views.delete, name="delete-judge"),
]
