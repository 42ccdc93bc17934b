"""Sentences in the viewer's language that say why a file was not read.

Workers run without Django, so the store has each cause in English. It is recognised here by a part of its text.
"""

import re

from django.utils.translation import gettext as _

from sessions_app.formatting.labels import Labels, cache_per_language, skip_reasons

EXCEPTION_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*: ")  # how the cause of an unexpected error starts


def describe_unread_file(reason: str) -> str:
    """Return a sentence for the stored reason of a file that was skipped or has failed."""
    return skip_reasons().get(reason) or describe_failure(reason)


def describe_failure(cause: str) -> str:
    """Return a sentence for the cause of a failure. A cause that is neither known nor an exception stays as it is."""
    for fragment, sentence in _sentences_by_fragment().items():
        if fragment in cause:
            return sentence
    if EXCEPTION_NAME.match(cause):
        return _("dshviz met something that it did not expect in this log. The sources command gives the details.")
    return cause


@cache_per_language
def _sentences_by_fragment() -> Labels:
    return _system_sentences() | _database_sentences() | _packing_sentences() | _content_sentences()


def _system_sentences() -> Labels:
    no_permission = _("You have no permission to read it, or another program has locked it.")
    unreachable = _("The drive that holds it cannot be reached.")
    disk_error = _("The disk gave an error while it was being read.")
    return {
        "Permission denied": no_permission,
        "Access is denied": no_permission,
        "Operation not permitted": no_permission,
        "unable to open database": no_permission,
        "Input/output error": disk_error,
        "disk I/O error": disk_error,
        "No space left": _("The disk is full."),
        "No such file or directory": _("It, or a file that it needs, is missing."),
        "the archived transcript": _("It, or a file that it needs, is missing."),
        "Too many levels of symbolic links": _("It is a link that leads back to itself."),
        "cannot find the": _("It, or a file that it needs, is missing."),
        "Not a directory": _("It, or a file that it needs, is missing."),
        "used by another process": no_permission,
        "Device or resource busy": no_permission,
        "Is a directory": _("It is a folder, not a file."),
        "name too long": _("Its path is too long for this system."),
        "Too many open files": _("Too many files are open. The next scan tries again."),
        "Stale file handle": unreachable,
        "is not connected": unreachable,
        "network name": unreachable,
        "MemoryError": _("There was not enough memory to read it."),
        "path is not valid Unicode": _("Its path is not valid Unicode. Rename it."),
        "a pipe or a device": _("It is a pipe or a device. Save the log to a file first."),
    }


def _database_sentences() -> Labels:
    damaged = _("The database is damaged.")
    changed = _("It changed while it was being read. The next scan tries again.")
    return {
        "needs SQLite 3.37": _("It needs SQLite 3.37 or newer. Run dshviz with a Python that has it."),
        "is locked": _("Another program has locked the database. The next scan tries again."),
        "while it was being read": changed,
        "malformed": damaged,
        "file is not a database": damaged,
        "a SQLite database": damaged,
        "no agent's database": _("It is not the database of an agent that dshviz knows."),
    }


def _packing_sentences() -> Labels:
    unknown_packing = _("It is packed in a way that dshviz cannot read. Unpack it first.")
    damaged = _("Its compressed data is damaged or cut off.")
    too_large = _("It holds more than dshviz unpacks. Unpack it, and import the folder.")
    return {
        "has a password": _("The ZIP has a password. Unpack it first."),
        "another compression": unknown_packing,
        "packed in another way": unknown_packing,
        "archive is damaged": damaged,
        "gzip data is damaged": damaged,
        "ZstdError": damaged,
        "zstd data is damaged": _("Its zstd data is damaged, or holds no JSON lines."),
        "holds no agent's log": _("The archive holds no agent's log."),
        "expands past the limit": too_large,
        "holds more than the limit": too_large,
        "a file that is read whole": _("It is too large for a file that must be read whole."),
    }


def _content_sentences() -> Labels:
    bad_json = _("Its JSON is damaged or incomplete.")
    return {
        "it is empty": _("It is empty."),
        "JSON is damaged": bad_json,
        "not valid JSON": bad_json,
        "JSONDecodeError": bad_json,
        "no agent's log that": _("It is not the log of an agent that dshviz knows."),
        "one JSON object on each line": _("It does not hold one JSON object on each line."),
        "it holds no messages": _("It holds no messages. Import OpenCode's whole storage folder."),
        "cut off before": _("It is cut off before its first complete line."),
        "end in CR alone": _("Its lines end in CR alone. Save it with LF or CRLF."),
        "saved as UTF-16": _("Its encoding cannot be read. Save it as UTF-8."),
    }
