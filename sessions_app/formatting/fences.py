"""Text from logs inside Markdown."""

import re

from sessions_app.lib.escapes import printable


def fenced(text: str, language: str = "text") -> str:
    """The fence is longer than any in the text, so nothing can leave it."""
    text = printable(text).removesuffix("\n")
    fence = "`" * (1 + max(map(len, re.findall("```+", text)), default=2))
    return f"{fence}{language}\n{text}\n{fence}"
