"""Words for recurring failures: their titles, their fixes, and a note for an agent's instructions."""

import re

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from sessions_app.analysis.failures.causes import Cause
from sessions_app.analysis.failures.fixes import FixKind
from sessions_app.formatting.labels import Labels, cache_per_language
from sessions_app.lib.escapes import printable
from sessions_app.queries.recurring_failures import KnownFix, RecurringFailure

MAX_FIXES_IN_NOTE = 2
# The advice for these causes says everything, so one session's command would only make the note longer.
_NEEDS_NO_EXAMPLE = (Cause.NOT_READ, Cause.CHANGED_SINCE_READ, Cause.TEXT_NOT_FOUND, Cause.TEXT_NOT_UNIQUE)


@cache_per_language
def cause_titles() -> Labels:
    return {
        Cause.MISSING_PROGRAM: _("Program not found"),
        Cause.MISSING_MODULE: _("Module not installed"),
        Cause.CREDENTIALS: _("Login or signing failed"),
        Cause.PERMISSION: _("No permission"),
        Cause.PORT_IN_USE: _("Port already in use"),
        Cause.NETWORK: _("Could not connect"),
        Cause.LOCKED: _("Locked by another process"),
        Cause.ENCODING: _("Wrong text encoding"),
        Cause.NO_SPACE: _("Out of disk space or memory"),
        Cause.VERSION: _("Wrong version or environment"),
        Cause.MISSING_TASK: _("No such script or task"),
        Cause.WRONG_FOLDER: _("Ran in the wrong folder"),
        Cause.UNMATCHED_WILDCARD: _("The shell refused a wildcard"),
        Cause.SHELL_SYNTAX: _("Wrong syntax for this shell"),
        Cause.BAD_ARGUMENTS: _("Wrong arguments"),
        Cause.IS_FOLDER: _("Took a folder for a file"),
        Cause.MISSING_FILE: _("File not found"),
        Cause.NOT_READ: _("Edited a file before reading it"),
        Cause.CHANGED_SINCE_READ: _("The file had changed since it was read"),
        Cause.TEXT_NOT_FOUND: _("The text to replace was not in the file"),
        Cause.TEXT_NOT_UNIQUE: _("The text to replace was there several times"),
        Cause.TOO_LARGE: _("File too large to read at once"),
        Cause.BLOCKED: _("Blocked by a hook or a rule"),
        Cause.TIMEOUT: _("Timed out"),
        Cause.OTHER: _("Error"),
    }


@cache_per_language
def fix_labels() -> Labels:
    """Return the words that come before a fix's text."""
    return {
        FixKind.RAN_FIRST: _("Worked after running"),
        FixKind.EDITED_FIRST: _("Worked after editing"),
        FixKind.READ_FIRST: _("Worked after reading the file"),
        FixKind.OTHER_COMMAND: _("Worked as"),
        FixKind.OTHER_PATH: _("Worked with the path"),
        FixKind.OTHER_ARGUMENTS: _("Worked after changing the arguments"),
        FixKind.RETRIED: _("Worked when tried again unchanged"),
    }


@cache_per_language
def advice_by_cause() -> Labels:
    """Return what an agent can do about a cause, where that is the same in every project."""
    read_again = _("Read the current text of a file just before you edit it.")
    return {
        Cause.MISSING_PROGRAM: _("Do not assume that it is on the PATH."),
        Cause.PORT_IN_USE: _("Check whether the server is already running before you start it."),
        Cause.WRONG_FOLDER: _("Check the current folder, or use absolute paths."),
        Cause.UNMATCHED_WILDCARD: _("Put quotes around a wildcard that is meant for the program."),
        Cause.NOT_READ: _("Read a file before you edit it."),
        Cause.CHANGED_SINCE_READ: read_again,
        Cause.TEXT_NOT_FOUND: read_again,
        Cause.TEXT_NOT_UNIQUE: _("Include enough of the lines around the text to make it unique."),
        Cause.TOO_LARGE: _("Read a large file in parts, or search it."),
        Cause.BLOCKED: _("Do not try this call, and do not work around the block."),
    }


def title(group: RecurringFailure) -> str:
    """Return the cause in words, with the name of what is missing if there is one."""
    words = cause_titles()[group.cause]
    return _("%(cause)s: %(name)s") % {"cause": words, "name": group.name} if group.name else words


def fix_sentence(fix: KnownFix) -> str:
    """Return a fix as one line of Markdown."""
    return f"{fix_labels()[fix.kind]} {_code_span(fix.text)}" if fix.text else fix_labels()[fix.kind]


def note(group: RecurringFailure) -> str:
    """Return a short list item for AGENTS.md. Text from logs is only in code spans, and was masked at import."""
    sessions = group.totals.sessions
    seen = ngettext("%(cause)s (%(num)s session): %(error)s", "%(cause)s (%(num)s sessions): %(error)s", sessions)
    lines = [seen % {"cause": cause_titles()[group.cause], "num": sessions, "error": _code_span(group.signature)}]
    if advice := advice_by_cause().get(group.cause):
        lines.append(advice)
    if group.cause not in _NEEDS_NO_EXAMPLE:
        lines += map(fix_sentence, group.fixes[:MAX_FIXES_IN_NOTE])
    return "- " + "\n  - ".join(lines)


def _code_span(text: str) -> str:
    """Return the text as Markdown code on one line. Its own backticks cannot end the span."""
    line = " ".join(printable(text).strip().replace("\n", " ⏎ ").split())
    longest_run = max(map(len, re.findall("`+", line)), default=0)
    ticks = "`" * (longest_run + 1)
    return f"{ticks} {line} {ticks}" if longest_run else f"`{line}`"
