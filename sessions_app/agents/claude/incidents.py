"""Record retried requests and failed hooks."""

from sessions_app.lib.json_values import as_int, as_list, as_object, as_text, dig
from sessions_app.recorder import Recorder, preview, put_bounded
from sessions_app.transcript import Json, Kind

HOOK_FAILURES = (
    "hook_blocking_error",
    "hook_error_during_execution",
    "hook_non_blocking_error",
    "hook_stopped_continuation",
)
MAX_HOOK_ERRORS = 32


class Incidents:
    """Handles the records about API errors and hooks."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.reported: dict[str, None] = {}  # the recent hook errors, as an ordered set

    def on_api_error(self, record: Json) -> None:
        """Record a retry, with the most exact explanation that the record has."""
        error = as_object(record.get("error"))
        explanations = (
            dig(error, "error", "error", "message"),
            dig(error, "error", "message"),
            error.get("message"),
            dig(error, "cause", "code"),
            dig(record, "cause", "code"),
            record.get("error"),
        )
        explanation = next(filter(None, map(as_text, explanations)), "")
        status = as_int(error.get("status"))
        label = str(status) if status else ""
        self.out.retry(f"{label} {explanation}".strip() or "API error", record.get("retryInMs"), label)

    def on_hook_failure(self, attachment: Json) -> None:
        """Record the error in an attachment about a failed hook."""
        if attachment.get("hookEvent") == "Stop" and attachment.get("type") != "hook_stopped_continuation":
            return  # the summary of the stop hooks repeats it
        explanations = (
            dig(attachment, "blockingError", "blockingError"),
            *(attachment.get(name) for name in ("blockingError", "stderr", "message", "content", "stdout", "type")),
        )
        self.record_hook_error(as_text(attachment.get("hookName")), next(filter(None, map(as_text, explanations))))

    def on_stop_hook_summary(self, record: Json) -> None:
        """Record a note for the summary, and each error of a Stop hook that it lists."""
        self.out.event(Kind.NOTE, label="stop_hook_summary")
        for error in filter(None, map(as_text, as_list(record.get("hookErrors")))):
            self.record_hook_error("Stop", error)

    def record_hook_error(self, hook: str, text: str) -> None:
        """Record a hook's failure as an error, or as a note if it repeats. A broken hook fails after every call."""
        message = f"{hook} hook: {text.strip()}".lstrip()
        key = f"{len(message)} {preview(message)}"
        self.out.event(Kind.NOTE if key in self.reported else Kind.ERROR, message, hook)
        put_bounded(self.reported, key, None, MAX_HOOK_ERRORS)
