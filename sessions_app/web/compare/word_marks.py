"""Mark the words in which a changed line differs from the other run's line."""

import re

from markupsafe import Markup, escape
from rapidfuzz.distance import Indel

from sessions_app.lib.escapes import printable

# Chinese has no spaces between its words, so each of its characters is compared by itself.
WORD = re.compile(r"\w+|\s+|.", re.ASCII)
# These are in characters.
MAX_COMPARED_LENGTH = 4000
MAX_UNMARKED_LENGTH = 400
CONTEXT_LENGTH = 40  # this much stays visible at each end of a long part that both lines have


def line_html(line: str, other: str | None) -> Markup:
    """Return a changed line. If most of it is in the other line too, the rest is marked."""
    parts = _parts(printable(line[:MAX_COMPARED_LENGTH]), printable((other or "")[:MAX_COMPARED_LENGTH]))
    shared_text = "".join(text for text, is_shared in parts if is_shared).strip("+- \t")
    own_text = "".join(text for text, is_shared in parts if not is_shared)
    if len(shared_text) <= len(own_text):
        return escape(printable(line[:MAX_UNMARKED_LENGTH]) + _ending(line, MAX_UNMARKED_LENGTH))
    pieces = (
        _without_middle(text) if is_shared else Markup("<mark>{}</mark>").format(text) for text, is_shared in parts
    )
    return Markup().join(pieces) + _ending(line, MAX_COMPARED_LENGTH)


def _parts(line: str, other: str) -> list[tuple[str, bool]]:
    """Split a line into parts, and say for each whether the other line has it."""
    words = WORD.findall(line)
    return [
        ("".join(words[part.src_start : part.src_end]), part.tag == "equal")
        for part in Indel.opcodes(words, WORD.findall(other))
        if part.tag != "insert"
    ]


def _without_middle(text: str) -> str:
    return f"{text[:CONTEXT_LENGTH]} … {text[-CONTEXT_LENGTH:]}" if len(text) > 4 * CONTEXT_LENGTH else text


def _ending(line: str, max_length: int) -> str:
    return "…" if len(line) > max_length else ""
