"""Errors that the caller causes. The pages, the API and the commands each report them in their own way."""

from sessions_app.models import Session

NO_SESSIONS_YET = "No sessions yet. Import them with: dshviz ingest"


class BadRequestError(Exception):
    """A parameter is wrong. The message tells the caller what to change."""


class NoSuchSessionError(Exception):
    """No session has this id, or an id that starts with it."""


class NotOwnerError(Exception):
    """On a hub, only a session's owner may do this."""


class AmbiguousSessionError(Exception):
    """Several sessions have this id, or an id that starts with it."""

    def __init__(self, key: str, matches: list[Session]) -> None:
        names = ", ".join(f"{session.qualified_id} ({session.source})" for session in matches)
        super().__init__(f"More than one session matches {key}: {names}")
        self.matches = matches
