"""What a caller can get wrong. Pages, the API and commands each tell it in their own way."""

from sessions_app.models import Session


class BadRequestError(Exception):
    """The message tells the caller what to change."""


class NoSuchSessionError(Exception):
    pass


class AmbiguousSessionError(Exception):
    def __init__(self, key: str, matches: list[Session]) -> None:
        names = ", ".join(f"{session.key} ({session.source})" for session in matches)
        super().__init__(f"More than one session matches {key}: {names}")
        self.matches = matches
