from django.utils.translation import gettext
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation.domain import Json
from annotation.domain.problems import Problem


def handle_exception(error: Exception, context: Json) -> Response | None:
    if isinstance(error, Problem):
        return Response({"field": error.field, "detail": error.cause(gettext)}, status=400)
    return exception_handler(error, context)
