from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from annotation.web.api import inference, screens, tokens
from annotation.web.api.operations import resource

P = "projects/<str:slug>"

urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    *screens.ROUTES,
    resource(f"{P}/predict/", "predict", post=inference.predict),
    resource(f"{P}/bad-cases/", "bad-cases", post=inference.send_bad_case),
    resource(f"{P}/promotions/", "promotions", get=inference.history, post=inference.promote),
    resource(f"{P}/promotions/roll-back/", "roll-back", post=inference.roll_back),
    resource(f"{P}/runs/<int:pk>/bundle/", "bundle", get=inference.bundle),
    resource("tokens/", "tokens", get=tokens.own),
    resource("tokens/<int:pk>/", "token", patch=tokens.rename, delete=tokens.revoke),
]
