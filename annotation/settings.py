"""Django's settings. The environment variables are listed in docs/operating.md."""

import os
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.conf import global_settings

from annotation.api.settings import (
    REST_FRAMEWORK,  # noqa: F401
    SPECTACULAR_SETTINGS,  # noqa: F401
)
from annotation.home import file_storage, open_home, secret_key
from annotation.kinds.encoders import ALLOWED_ENCODERS
from annotation.logs import logging_config

env = environ.Env()
PACKAGE = Path(__file__).resolve().parent
HOME = open_home()
CACHE = Path(env.str("MARUBATSU_CACHE", default="") or HOME / "cache")
"""For what can be made again, so no backup has it."""

SECRET_KEY = os.environ.get("MARUBATSU_SECRET_KEY") or secret_key(HOME)  # `env` would act on a leading $
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("MARUBATSU_HOSTS", default=[])]
PUBLIC_URL = env.str("MARUBATSU_URL", "").rstrip("/")
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]  # the proxy itself asks, in plain HTTP
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# How many proxies of the operator's own stand before the server. Only they are believed about a client.
PROXIES = env.int("MARUBATSU_PROXIES", 1 if PUBLIC_URL.startswith("https:") else 0)

# Libraries read these, here and in every child: no usage reports, no request that the hub convert a
# model, and no search for credentials at a cloud's metadata address.
for _name in ("HF_HUB_DISABLE_TELEMETRY", "DISABLE_SAFETENSORS_CONVERSION", "AWS_EC2_METADATA_DISABLED"):
    os.environ.setdefault(_name, "true")

ENCODERS = [name.strip() for name in env.list("MARUBATSU_ENCODERS", default=[])]
ENCODERS = ENCODERS or ALLOWED_ENCODERS

# MARUBATSU_LLM_NAME_URL and the like, for `ranking.judges.endpoints`. Error reports hide a name with SECRET.
LLM_SECRETS = {name: value for name, value in os.environ.items() if name.startswith("MARUBATSU_LLM_")}

WEB_PROCESSES = env.int("MARUBATSU_WEB_PROCESSES", 2)
PREDICTOR_URL = env.str("PREDICTOR_URL", "").rstrip("/")

# Each key is a package with a `kind.KIND` that fits annotation.kinds.protocol.TaskKind.
TASK_KINDS = {"ranking": "ranking.kind.KIND", "nlu": "nlu.kind.KIND"}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "annotation.accounts",
    "annotation.projects",
    "annotation.audit",
    "annotation.jobs",
    "annotation.changes",
    "annotation.work",
    "annotation.privacy",
    "annotation.quality",
    "annotation.corrections",
    "annotation.datasets",
    "annotation.training",
    "annotation.evaluation",
    "annotation.mining",
    "annotation.inference",
    "annotation.assistance",
    "annotation.crowd",
    "annotation.bulk",
    "annotation.operations",
    "annotation.web",
    "annotation.cli",
    *TASK_KINDS,
    "nlu.discovery",
    "ranking.judges",
    "ranking.systems",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotation.web.middleware.RequestLog",
    "annotation.api.turns.AnswersInTurn",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "annotation.web.middleware.Outages",
    "annotation.web.once.FormsOnce",
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        # Plotly writes its own styles, and draws a chart's download through these two kinds of address.
        "style-src": ["'self'", "'unsafe-inline'"],
        "img-src": ["'self'", "data:", "blob:"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}
FILE_UPLOAD_HANDLERS = ["annotation.web.uploading.OnlyFromResearchers", *global_settings.FILE_UPLOAD_HANDLERS]
ROOT_URLCONF = "annotation.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside the package; a checkout has them beside it.
        "DIRS": [PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "annotation.web.templating",
            ],
            "context_processors": [
                "django.template.context_processors.i18n",
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "annotation.forms.base.Renderer"

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(url)
    if (url := env.str("DATABASE_URL", ""))
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "marubatsu.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # SQLite has one writer and no row locks: take the write lock first and wait for it.
    # FULL makes a confirmed answer outlive a power cut.
    DATABASES["default"]["ENGINE"] = "annotation.db.sqlite3"
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 120,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    # The threshold reaches only the statements of `annotation.db.prepared`, which bind on the server.
    _options = {"connect_timeout": 5, "prepare_threshold": 0}
    DATABASES["default"]["OPTIONS"] = _options | DATABASES["default"].get("OPTIONS", {})

STORAGES = {
    "default": file_storage(env.str("MARUBATSU_FILES", "") or str(HOME / "files")),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

EMBEDDED_BROKER = None if env.str("BROKER_URL", "") else HOME / "broker.sqlite3"
CELERY_BROKER_URL = env.str("BROKER_URL", "") or f"sqla+sqlite:///{EMBEDDED_BROKER}"
CELERY_TASK_DEFAULT_QUEUE = "default"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the sweep resends; a request must not wait for a broker
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0}
if EMBEDDED_BROKER:
    # kombu leaves a lost channel's connection to the collector, so on a full disk a bounded pool runs dry.
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"max_overflow": -1}
elif CELERY_BROKER_URL.startswith("redis"):  # a broker that hangs is worse than one that refuses
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"socket_connect_timeout": 2, "socket_timeout": 2}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}"}
    for name in ("MinimumLengthValidator", "CommonPasswordValidator")
]
AUTHENTICATION_BACKENDS = ["annotation.accounts.attempts.LimitedBackend"]
# By name and address together, so that a stranger cannot lock anyone else out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = "annotation.accounts.attempts.failure_limit"
AXES_CLIENT_IP_CALLABLE = "annotation.accounts.addresses.client_address"
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_TEMPLATE = "annotation/locked_out.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = AXES_ENABLE_RETRY_AFTER_HEADER = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = AXES_VERBOSE = False
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
# Cookies ignore the port, so the default names would clash with other Django apps on localhost.
SESSION_COOKIE_NAME = "marubatsu_session"
CSRF_COOKIE_NAME = "marubatsu_csrf"

LANGUAGE_CODE = "en"
LANGUAGES = [("ja", "日本語"), ("en", "English")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = "UTC"

# Static files are served from where they are installed, so there is no collecting step.
STATIC_URL = "/static/"
_plotly = find_spec("plotly")
assert _plotly and _plotly.origin
STATICFILES_DIRS = [("plotly", Path(_plotly.origin).parent / "package_data")]
WHITENOISE_USE_FINDERS = True

LOGGING = logging_config(env.str("MARUBATSU_LOG_FORMAT", ""), env.str("MARUBATSU_LOG_LEVEL", ""))
