"""JSON from outside, with errors that can be translated."""

import json

from annotation.domain import Json
from annotation.domain.problems import Problem
from annotation.domain.shapes import MAX_DEPTH


def parse_object(line: str) -> Json:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise Problem(
            "This is not valid JSON ({reason}, column {column}). Each line must hold one whole record.",
            reason=error.msg.removesuffix(" at"),
            column=error.colno,
        ) from None
    except RecursionError:
        raise Problem("The JSON is nested more than {limit} levels deep.", limit=MAX_DEPTH) from None
    except ValueError:
        raise Problem("A number has too many digits.") from None
    if not isinstance(record, dict):
        raise Problem("Each line must hold one JSON object, in braces.")
    return record
