"""The web server's side of the predictor."""

import json
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from django.conf import settings
from django.utils.crypto import salted_hmac

from annotation.core import Json
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import digest
from annotation.evaluation.thresholds import marking
from annotation.inference.cache import Stored
from annotation.inference.loaded import read_record
from annotation.kinds.records import Prediction
from annotation.training.models import Run

TIMEOUT_SECONDS = 60  # the first request may have to wait for a large model to load

_direct = build_opener(ProxyHandler({}))  # users' texts must not travel by way of HTTP_PROXY


class Unavailable(Problem):
    """The record is fine, but nothing can predict it just now."""


def authorization() -> str:
    """Known to whoever has this installation's secret key, which it does not reveal."""
    return f"Bearer {salted_hmac('marubatsu.predictor', '', algorithm='sha256').hexdigest()}"


def predict(run: Run, record: object, explain: bool = False) -> Prediction:
    """The prediction for a native record, under the labels' present names."""
    kind = run.project.kind
    content = read_record(record, kind.inference)
    key = content.pop("id") or digest(json.dumps(kind.identity(content)))
    reply = _ask({"model": Stored.of(run), "record": {"id": key, **content}, "explain": explain})
    if "problem" in reply:
        raise Unavailable.from_json(reply["problem"])
    return marking(run)(kind.current_names(run.project)(reply["prediction"]))


def _ask(question: Json) -> Json:
    if not settings.PREDICTOR_URL:
        raise Unavailable(
            _("No predictor is set up. Run “marubatsu serve” without --no-workers, or set PREDICTOR_URL.")
        )
    headers = {"Authorization": authorization(), "Content-Type": "application/json"}
    try:
        request = Request(f"{settings.PREDICTOR_URL}/predict", json.dumps(question).encode(), headers)
        with _direct.open(request, timeout=TIMEOUT_SECONDS) as response:
            return json.load(response)
    except HTTPError as error:
        error.close()
        if error.code == HTTPStatus.FORBIDDEN:
            raise Unavailable(
                _("The predictor belongs to another installation. Give both the same MARUBATSU_SECRET_KEY.")
            ) from None
        raise Unavailable(_("The predictor met a fault. Its log has the details.")) from None
    except (OSError, HTTPException, ValueError):
        raise Unavailable(
            _("The predictor does not answer. Check that “marubatsu predictor” runs at PREDICTOR_URL.")
        ) from None
