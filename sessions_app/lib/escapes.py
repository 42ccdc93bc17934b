"""Find and remove terminal escape sequences and control characters."""

import re

_CONTROL_SEQUENCE = r"\[[0-?]*[ -/]*[@-~]"  # colours and cursor movements
_SYSTEM_COMMAND = r"\][^\x07\x1b\n]*(?:\x07|\x1b\\)?"  # window titles and links
_SHORT_SEQUENCE = r"[ -/]*[0-~]"
ESCAPE = re.compile(rf"\x1b(?:{_CONTROL_SEQUENCE}|{_SYSTEM_COMMAND}|{_SHORT_SEQUENCE})")
# Direction overrides count too, because they make a terminal show text in another order than it has.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# The bytes that start no control character in UTF-8. U+0080 to U+009F start with 0xC2, and the overrides with 0xE2.
_PLAIN_BYTES = bytes(
    byte for byte in range(256) if byte not in (0xC2, 0xE2) and (byte > 127 or not CONTROL.match(chr(byte)))
)


def has_controls(text: str) -> bool:
    """Return whether the text has a control character other than tab and newline."""
    # Most text has none, and checking its bytes is several times faster than the pattern.
    suspect_bytes = text.encode(errors="replace").translate(None, _PLAIN_BYTES)
    return bool(suspect_bytes and CONTROL.search(text))


def printable(text: str) -> str:
    """Return the text without escape sequences and control characters."""
    return CONTROL.sub("", ESCAPE.sub("", text)) if has_controls(text) else text


def escape_controls_in_json(text: str) -> str:
    """Return JSON text of the same value that is safe to print. JSON itself escapes only the ASCII controls."""
    return CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text) if has_controls(text) else text
