"""Django's settings. All that differs between installs comes from the environment."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs

from server.config.environment import named_database, positive_number, time_zone
from server.config.secret import secret_key
from server.config.storage import storages

HERE = Path(__file__).parent
DATA_DIR = (
    Path(os.environ.get("GLOSSA_DATA") or platformdirs.user_data_dir("glossa", appauthor=False))
    .expanduser()
    .absolute()
)
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
REDIS_URL = os.environ.get("REDIS_URL", "")
PUBLIC_URL = os.environ.get("GLOSSA_URL", "").rstrip("/")
SECRET_KEY = os.environ.get("GLOSSA_SECRET_KEY") or secret_key(DATA_DIR)
AUTHORITY_CERTIFICATE = DATA_DIR / "tls" / "authority.crt"
JOB_LEASE_SECONDS = positive_number("GLOSSA_JOB_LEASE", 30)
JOB_SILENCE_MINUTES = positive_number("GLOSSA_JOB_SILENCE_MINUTES", 60)
METRICS_TOKEN = os.environ.get("GLOSSA_METRICS_TOKEN", "")

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "server.accounts",
    "server.audit",
    "server.studies",
    "server.jobs",
    "server.patients",
    "server.photos",
    "server.devices",
    "server.labeling",
    "server.clicks",
    "server.datasets",
    "server.registry",
    "server.selection",
    "server.evaluations",
    "server.analysis",
    "server.withdrawal",
    "server.backups",
    "server.operations",
]
MIDDLEWARE = [
    "server.operations.traffic.observed",
    "server.config.policy.content_policy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "server.api.urls"
WSGI_APPLICATION = "server.config.wsgi.application"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]

database: Any = named_database() or {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "glossa.sqlite3",
    # Threads of a test share a database only when it is a file.
    "TEST": {"NAME": DATA_DIR / "test.sqlite3"},
}
if database["ENGINE"].endswith("sqlite3"):
    database["CONN_MAX_AGE"] = None
    database["OPTIONS"] = {
        # A transaction that starts as a reader fails at once when it meets another writer.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    database["CONN_HEALTH_CHECKS"] = True
    # By default, a database that is gone holds each request up for minutes.
    database["OPTIONS"] = {
        # Enough for all threads of a web process, so that waiting for one means an outage.
        "pool": {
            "min_size": 1,
            "max_size": 33,
            "max_idle": 60,
            "timeout": 5,
            "reconnect_timeout": 3,
        },
        # Only the cursors of config.statements prepare. Django's own never do.
        "prepare_threshold": 0,
        # Planning the queue's query anew takes ten times as long as running it. JIT and parallel
        # workers take longer to start than most queries here run, on the cores that readers need.
        "options": (
            "-c plan_cache_mode=force_generic_plan -c jit=off -c max_parallel_workers_per_gather=0"
        ),
        "connect_timeout": 3,
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "keepalives_count": 3,
        "tcp_user_timeout": 20_000,
    } | database.get("OPTIONS", {})
DATABASES = {"default": database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA_DIR / "files"
STORAGES = storages()
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_NUMBER_FILES = 500
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20

BUNDLE_DIR = HERE / "bundle"
BUNDLE_DIR.mkdir(exist_ok=True)
STATIC_URL = "/static/"
STATICFILES_DIRS = [BUNDLE_DIR]
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/static/assets/"

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["server.accounts.backends.Accounts"]
SESSION_ENGINE = "server.accounts.backends"
_RULES = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_RULES}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_RULES}.UserAttributeSimilarityValidator"},
    {"NAME": f"{_RULES}.CommonPasswordValidator"},
    {"NAME": f"{_RULES}.NumericPasswordValidator"},
]
# A session is saved, and so lengthened, only when its person does something: see accounts.sessions.
SESSION_COOKIE_AGE = round(60 * positive_number("GLOSSA_IDLE_MINUTES", 30))

# No link is ever built from the Host header, so any name may reach a server that has no address.
_public = urlsplit(PUBLIC_URL)
_host = f"[{_public.hostname}]" if ":" in (_public.hostname or "") else _public.hostname
ALLOWED_HOSTS = [_host, "127.0.0.1", "localhost"] if PUBLIC_URL else ["*"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
TRUSTED_PROXIES = os.environ.get("GLOSSA_PROXIES", "127.0.0.1,::1" if PUBLIC_URL else "")
if _public.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz(/|$)", r"^metrics$"]
    # Whoever forges this header only spares their own request the redirect.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [HERE / "locale"]
TIME_ZONE = time_zone()

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "server.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["server.api.parsing.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["server.api.rendering.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "server.api.schema.Schema",
    "EXCEPTION_HANDLER": "server.api.errors.error_response",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Glossa",
    "VERSION": "1",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`, or sign in with a session.",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": r"/api(/studies/\{study\})?",
    "POSTPROCESSING_HOOKS": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

LOGGING_CONFIG = "server.config.logs.start_logging"
LOGGING = {"level": os.environ.get("GLOSSA_LOG_LEVEL") or "warning"}
