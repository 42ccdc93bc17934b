"""The ways in which work with Codex can fail."""

from enum import StrEnum


class Problem(StrEnum):
    """Why a run did not finish. The code is stored, so that each viewer reads it in their own language."""

    MISSING = "missing"
    TOO_OLD = "too_old"
    LOGGED_OUT = "logged_out"
    CRASHED = "crashed"
    NO_RESPONSE = "no_response"
    SILENT = "silent"
    REFUSED = "refused"
    MODEL_ERROR = "model_error"
    CONTEXT_FULL = "context_full"
    TOO_LONG = "too_long"
    MALFORMED = "malformed"
    STOP_UNCONFIRMED = "stop_unconfirmed"
    SERVER_STOPPED = "server_stopped"
    INTERNAL = "internal"


class CodexError(Exception):
    """A problem, with the words of Codex or the system about it."""

    def __init__(self, problem: Problem, detail: str = "") -> None:
        super().__init__(f"{problem}: {detail}")
        self.problem = problem
        self.detail = detail


class RequestRefusedError(CodexError):
    """Codex answered a request with an error."""

    def __init__(self, detail: str) -> None:
        super().__init__(Problem.REFUSED, detail)
