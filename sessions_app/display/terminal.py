"""Text from logs, made safe for a terminal."""

import re

from sessions_app.store.words import ESCAPE

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return CONTROL.sub("", ESCAPE.sub("", text))
