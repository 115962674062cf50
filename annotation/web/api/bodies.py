from typing import Annotated
from uuid import UUID

from pydantic import Strict
from rest_framework.request import Request

from annotation.domain import Json
from annotation.domain.problems import Problem
from annotation.domain.shapes import MAX_DEPTH, S, Shape, validate


class Submission(Shape):
    request_id: Annotated[UUID, Strict(False)]
    answer: Json


def read_body(request: Request, shape: type[S]) -> S:
    try:
        return validate(shape, request.data)
    except RecursionError:
        raise Problem("The JSON is nested more than {limit} levels deep.", limit=MAX_DEPTH) from None
