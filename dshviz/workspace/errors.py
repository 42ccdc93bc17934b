"""Errors whose message is translated and meant for the user."""

from django.utils.translation import gettext as _


class WorkspaceError(Exception):
    """A request that cannot be carried out. `status` is the HTTP status to answer with."""

    status = 400

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class ForbiddenError(WorkspaceError):
    """The path is not a Markdown file inside an open folder, or the system denies access to it."""

    status = 403


class NotFoundError(WorkspaceError):
    status = 404


class ConflictError(WorkspaceError):
    """Something has changed since the user saw it."""

    status = 409


class ChangedElsewhereError(ConflictError):
    def __init__(self) -> None:
        super().__init__(_("The document was changed elsewhere in the meantime."))


class StaleSelectionError(ConflictError):
    def __init__(self) -> None:
        super().__init__(_("The document has changed since you selected this text. Select it again."))


class TooLargeError(WorkspaceError):
    status = 413


class UnreadableError(WorkspaceError):
    """The file is there, but it is not text that can be read and saved without damage."""

    status = 422
