import os
import re
import secrets
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import platformdirs
from django.utils.functional import SimpleLazyObject
from django.utils.module_loading import import_string

from dshviz.database_url import DatabaseUrlError, postgres_settings

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates and static files inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(os.environ.get("DSHVIZ_DATA_DIR") or platformdirs.user_data_dir("dshviz", appauthor=False))
DATA_DIR = DATA_DIR.expanduser().resolve()

DEBUG = False
# With SQLite the key is never stored, because nothing that is signed with it is needed after a restart.
SECRET_KEY: Any = secrets.token_urlsafe(48)

_database_url = os.environ.get("DSHVIZ_DATABASE_URL", "").strip()
USES_POSTGRES = bool(_database_url)
IS_HUB = USES_POSTGRES and os.environ.get("DSHVIZ_SINGLE_USER") != "1"

# On a hub, each member has tokens of their own.
TOKEN = "" if IS_HUB else os.environ.get("DSHVIZ_TOKEN", "").strip()
# People paste whole addresses here, so a scheme and a trailing slash are ignored.
NAMED_HOSTS = re.findall(r"(?:https?://)?([^\s,/]+)", os.environ.get("DSHVIZ_ALLOWED_HOSTS", "").lower())
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if TOKEN or IS_HUB:
    ALLOWED_HOSTS += [re.sub(r":\d+$", "", host) for host in NAMED_HOSTS]
    # A host such as ".example.org" means every subdomain, which an origin writes as "*.example.org".
    CSRF_TRUSTED_ORIGINS = [
        f"https://*{host}" if host.startswith(".") else f"https://{host}" for host in NAMED_HOSTS if host != "*"
    ]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
CSRF_FAILURE_VIEW = "dshviz.login.csrf_failure"

# The workspace's Codex. The model, effort and permissions hold until the user saves the workspace's settings.
CODEX_COMMAND = os.environ.get("DSHVIZ_CODEX_CMD") or "codex app-server"
CODEX_MODEL = os.environ.get("DSHVIZ_CODEX_MODEL", "")
CODEX_EFFORT = os.environ.get("DSHVIZ_CODEX_EFFORT", "")
CODEX_PERMISSIONS = os.environ.get("DSHVIZ_CODEX_PERMISSIONS", "")
CODEX_TIMEOUT_SECONDS = float(os.environ.get("DSHVIZ_CODEX_TIMEOUT") or 600)

ROOT_URLCONF = "dshviz.hub.urls" if IS_HUB else "dshviz.urls"
WSGI_APPLICATION = "dshviz.wsgi.application"

INSTALLED_APPS = [
    "dshviz.workspace",
    "dshviz.hub",
    "sessions_app",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
]
# Only a hub has accounts, so these apps need no tables in SQLite.
MIGRATION_MODULES = {} if USES_POSTGRES else dict.fromkeys(["admin", "auth", "contenttypes", "sessions", "hub"])
DATABASE_ROUTERS = ["dshviz.workspace.database.WorkspaceRouter", "sessions_app.db.router.OwnTablesOnly"]
SILENCED_SYSTEM_CHECKS = ["admin.E408", "admin.E410"]
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"

_FIRST_MIDDLEWARE = [
    "dshviz.access.restrict_hosts",
    "django.middleware.security.SecurityMiddleware",
    "sessions_app.web.static_files.serve_static_files",
    "django.middleware.locale.LocaleMiddleware",
    "dshviz.time_zone.use_viewer_zone",
    "dshviz.api_errors.errors_as_json",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]
SINGLE_USER_MIDDLEWARE = [
    *_FIRST_MIDDLEWARE,
    "dshviz.access.require_token",
    "dshviz.workspace.access.refuse_token_holders",
]
HUB_MIDDLEWARE = [
    "dshviz.hub.cookies.secure_cookies",
    *_FIRST_MIDDLEWARE,
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "dshviz.hub.access.RequireMember",
]
MIDDLEWARE = HUB_MIDDLEWARE if IS_HUB else SINGLE_USER_MIDDLEWARE
# These have their own names, because all ports of localhost share cookies and other Django sites may run there.
CSRF_COOKIE_NAME = "dshviz_csrf"
LANGUAGE_COOKIE_NAME = "dshviz_language"
SESSION_COOKIE_NAME = "dshviz_member"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [ASSETS_DIR / "templates"],
        "OPTIONS": {"environment": "sessions_app.web.jinja.build_environment"},
    },
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    },
]

STATIC_URL = "/static/"
# ninja is not in INSTALLED_APPS, because every command would then load pydantic. The docs page needs only its files.
NINJA_DIR = Path(getattr(find_spec("ninja"), "origin", "")).parent
STATICFILES_DIRS = [ASSETS_DIR / "static", NINJA_DIR / "static"]
WHITENOISE_USE_FINDERS = True

DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "dshviz.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "timeout": 30,
            "transaction_mode": "IMMEDIATE",
            "init_command": "PRAGMA synchronous=NORMAL; PRAGMA journal_size_limit=67108864; PRAGMA cache_size=-8000",
        },
    },
    "workspace": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "workspace.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {"timeout": 30, "transaction_mode": "IMMEDIATE"},
    },
}
if USES_POSTGRES:
    try:
        DATABASES["default"] = postgres_settings(_database_url)
    except DatabaseUrlError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    INSTALLED_APPS.append("sessions_app.db.postgres")
    # All processes of one database must sign with the same key, so it is read from there when it is first needed.
    SECRET_KEY = SimpleLazyObject(lambda: import_string("sessions_app.db.postgres.database.secret_key")())
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
# Django accepts only zone names, and overwrites TZ with this one. The app puts the user's own TZ back when it starts,
# so the terminal uses the system's zone in any form, such as "CST-8". Pages use the viewer's zone.
TIME_ZONE = "UTC"
SYSTEM_TZ = os.environ.get("TZ")
USE_TZ = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "loggers": {
        "django.request": {"handlers": ["console"], "level": "ERROR", "propagate": False},
        "waitress.queue": {"level": "ERROR"},
    },
}
