"""Logs go to standard error: as text on a terminal, and elsewhere as one JSON object a line."""

import logging
import sys
from typing import Any

_FORMATS = {
    "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
    "json": {
        "()": "pythonjsonlogger.json.JsonFormatter",
        "fmt": "%(levelname)s %(name)s %(process)s %(message)s",
        "rename_fields": {"levelname": "level", "name": "logger", "exc_info": "traceback"},
        "timestamp": "time",
    },
}


def logging_config(layout: str, level: str) -> dict[str, Any]:
    layout = layout.lower() or ("text" if sys.stderr.isatty() else "json")
    level = level.upper() or "WARNING"
    if layout not in _FORMATS or level not in ("INFO", "WARNING", "ERROR"):
        raise SystemExit(
            "MARUBATSU_LOG_FORMAT is json or text. MARUBATSU_LOG_LEVEL is info, warning or error."
        )
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"chosen": _FORMATS[layout]},
        "handlers": {
            "stderr": {"class": "logging.StreamHandler", "formatter": "chosen", "filters": [_without_path]}
        },
        "root": {"handlers": ["stderr"], "level": "ERROR" if level == "ERROR" else "WARNING"},
        "loggers": {
            "annotation": {"level": level},
            "gunicorn.error": {"handlers": [], "propagate": True},
            **{name: {"level": "ERROR"} for name in ("axes", "bs4", "django.request")},
        },
    }


def _without_path(record: logging.LogRecord) -> bool:
    """Django logs a failed request with its path, which may be an invitation or a password link."""
    request = record.__dict__.pop("request", None)
    if (match := getattr(request, "resolver_match", None)) and hasattr(request, "path"):
        record.msg, record.args = record.getMessage().replace(request.path, f"/{match.route}"), ()
    return True
