"""Turn DSHVIZ_DATABASE_URL into Django's settings. No message repeats the address, because it can hold a password."""

from importlib.util import find_spec
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

EXAMPLE = "postgresql://USER:PASSWORD@HOST:5432/DATABASE"
# Without these, a server that has vanished from the network would block a request for many minutes.
DEFAULT_OPTIONS = {"connect_timeout": "10", "keepalives_idle": "30", "keepalives_interval": "10"}


class DatabaseUrlError(Exception):
    def __init__(self, problem: str) -> None:
        super().__init__(f"DSHVIZ_DATABASE_URL {problem}.")


def postgres_settings(url: str) -> dict[str, Any]:
    """Return the entry of DATABASES for an address. Its query holds libpq's options, such as `sslmode`."""
    bad_form = DatabaseUrlError(f"must look like {EXAMPLE}. In a password, write / as %2F, ? as %3F and # as %23")
    try:
        parts = urlsplit(url)
        port = parts.port
        options = dict(parse_qsl(parts.query, strict_parsing=bool(parts.query)))
    except ValueError:
        raise bad_form from None
    # With an @ after the host, part of a password has been taken for the host, and errors would show it.
    if parts.scheme not in ("postgresql", "postgres") or "@" in parts.path + parts.query or parts.fragment:
        raise bad_form
    name = unquote(parts.path.removeprefix("/"))
    if not name:
        raise DatabaseUrlError(f"names no database. It must look like {EXAMPLE}")
    if not find_spec("psycopg"):
        raise DatabaseUrlError("is set, but the driver for PostgreSQL is missing. Install dshviz[postgres]")
    return {
        "ENGINE": "sessions_app.db.postgres",
        "NAME": name,
        "USER": options.pop("user", unquote(parts.username or "")),
        "PASSWORD": options.pop("password", unquote(parts.password or "")),
        "HOST": options.pop("host", unquote(parts.hostname or "")),
        "PORT": options.pop("port", str(port or "")),
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {**DEFAULT_OPTIONS, "application_name": "dshviz", **options},
    }
