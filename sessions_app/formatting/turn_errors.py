"""Puts the stored reason of a failed turn or a retry into words for the viewer.

The provider's own message stays in its language. Only codes, JSON and the words that a reader added are rewritten.
"""

import re

from django.utils.translation import gettext as _

from sessions_app.formatting.labels import Labels, cache_per_language
from sessions_app.lib.json_values import as_text, dig, parse_or_none

MAX_PARSED_LENGTH = 10_000
MODEL_STOPPED = "The model stopped with: "
HOOK_FAILURE = re.compile(r"(\S+) hook: (.*)", re.DOTALL)


def failure_reason(text: str) -> str:
    """Return the reason in the viewer's language, as far as it is not the provider's own message."""
    code = text.removeprefix(MODEL_STOPPED)
    if code in _sentences_by_code():
        return _sentences_by_code()[code]
    if code != text:
        return _("The model stopped with: %(reason)s") % {"reason": code}
    if hook := HOOK_FAILURE.fullmatch(text):
        return _("%(hook)s hook: %(message)s") % {"hook": hook[1], "message": hook[2]}
    return _without_json(text)


def _without_json(text: str) -> str:
    """Replace the JSON body of an error response with the message in it."""
    start, end = text.find("{"), text.rfind("}") + 1
    body = parse_or_none(text[start:end].encode(errors="replace")) if 0 <= start < end < MAX_PARSED_LENGTH else None
    message = as_text(dig(body, "error", "message")) or as_text(dig(body, "message"))
    return f"{text[:start]}{message}{text[end:]}" if message else text


@cache_per_language
def _sentences_by_code() -> Labels:
    return {
        "error": _("It failed, and the log gives no reason."),
        "API error": _("The request to the model failed."),
        "blocked": _("The turn was blocked."),
        "content_filter": _("The provider's content filter stopped the reply."),
        "CONTEXT_WINDOW_EXCEEDED": _("The context window was full."),
        "RATE_LIMIT": _("The provider's rate limit was reached."),
    }
