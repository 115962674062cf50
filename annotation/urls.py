from django.conf import settings
from django.urls import include, path

urlpatterns = [
    path("", include("annotation.web.routes")),
    path("api/v1/", include("annotation.web.api.urls")),
    *(path(f"p/<str:slug>/{kind}/", include((f"{kind}.urls", kind))) for kind in settings.TASK_KINDS),
]
