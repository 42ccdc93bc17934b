"""Words for what came of a prompt, which the Summary, the Markdown export and `show` share."""

import re

from django.utils.translation import gettext as _
from markupsafe import Markup

from sessions_app.analysis.audit.evidence import Proof
from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.formatting.audit import check_labels
from sessions_app.formatting.findings import count_phrases
from sessions_app.formatting.markdown_lines import markdown_line, markdown_text
from sessions_app.lib.escapes import printable
from sessions_app.models import IDLE_TIMEOUT_MS
from sessions_app.queries.events import text_of
from sessions_app.queries.prompt_rows import PromptRow

MAX_OPENING_LENGTH = 280
MAX_READ_LENGTH = 4 * MAX_OPENING_LENGTH
DRAWN_LINE = re.compile(r"[─━═]{4,}")


def request_start(row: PromptRow) -> str:
    """Return the start of a request on one line. A turn that a command started has that command as its request."""
    typed = text_of(row.prompts[0]) if row.prompts else ""
    line = opening_words(typed) or printable(typed or row.turn.prompt)[:MAX_OPENING_LENGTH]
    return line or (_("Attached picture") if row.prompts else _("No prompt was typed."))


def opening_words(text: str) -> str:
    """Return the start of a message as one line of plain text."""
    return markdown_text(_readable_start(text), MAX_OPENING_LENGTH)


def opening_html(text: str) -> Markup:
    """Return the start of a reply as HTML for one line."""
    return markdown_line(_readable_start(text), MAX_OPENING_LENGTH)


def _readable_start(text: str) -> str:
    return DRAWN_LINE.sub("", printable(text[:MAX_READ_LENGTH]))


def answer_title(row: PromptRow) -> str:
    """Return the heading of a prompt's last reply. Only a reply that ends a completed turn is a final answer."""
    if row.is_answered:
        return _("Final answer")
    if not row.status:
        return _("Last reply in this range")
    if row.status in IDLE_TIMEOUT_MS:
        return _("Latest reply")
    return _("Last reply, with no final answer") if row.reply else _("No answer")


def proof_text(check: Check, proof: Proof) -> str:
    run = proof.run
    assert run
    return result_text(check, proof.state, run.check, run.passed, run.failed)


def result_text(check: Check, state: Verification, run_kind: str, passed: int | None, failed: int | None) -> str:
    """Return what the deciding run showed of one kind of check, such as "Tests: 2 failed, 10 passed"."""
    # A pass may be implied by a run of another kind, whose counts are not about this one.
    counts = count_phrases(check, passed, failed) if run_kind == check else []
    if state == Verification.UNKNOWN:
        parts = [_("result not shown")]
    elif state == Verification.FAILED:
        parts = counts if failed else [_("failed")]
    else:
        parts = counts or [_("passed")]
    if state == Verification.STALE:
        parts.append(_("then edited"))
    return _("%(check)s: %(result)s") % {"check": check_labels()[check], "result": ", ".join(parts)}
