"""Puts text from logs into Markdown code blocks."""

import re

from sessions_app.lib.escapes import printable


def code_block(text: str, language: str = "text") -> str:
    """Return the text as a Markdown code block.

    The fence has more backticks than any fence in the text, so the text cannot end the block early.
    """
    text = printable(text).removesuffix("\n")
    longest_inner_fence = max(map(len, re.findall("```+", text)), default=2)
    fence = "`" * (longest_inner_fence + 1)
    return f"{fence}{language}\n{text}\n{fence}"
