"""What a terminal acts on and does not show."""

import re

ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])")
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PLAIN_BYTES = bytes(byte for byte in range(256) if byte != 0xC2 and (byte > 127 or not CONTROL.match(chr(byte))))


def has_controls(text: str) -> bool:
    """Most text has none, which its bytes show several times faster than the pattern."""
    return bool(text.encode(errors="replace").translate(None, _PLAIN_BYTES) and CONTROL.search(text))


def printable(text: str) -> str:
    return CONTROL.sub("", ESCAPE.sub("", text)) if has_controls(text) else text
