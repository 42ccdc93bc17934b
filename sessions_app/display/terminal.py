"""Text from logs, made safe for a terminal."""

from sessions_app.analysis.escapes import CONTROL, ESCAPE, has_controls


def printable(text: str) -> str:
    return CONTROL.sub("", ESCAPE.sub("", text)) if has_controls(text) else text
