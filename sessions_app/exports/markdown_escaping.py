"""Put text from a log into Markdown, so that it cannot change the document, run a script or fetch anything."""

import re

from markdown_it import MarkdownIt

from sessions_app.formatting.fences import code_block
from sessions_app.formatting.markdown import is_slow_to_parse
from sessions_app.lib.escapes import printable

PUNCTUATION = r"[\\`*\[\]<>|~&#$]"
# An underscore between two letters or digits has no meaning in Markdown, so it stays as it is.
UNDERSCORE_AT_WORD_EDGE = r"(?<![^\W_])_|_(?![^\W_])"
SPECIAL_CHARACTER = re.compile(f"{PUNCTUATION}|{UNDERSCORE_AT_WORD_EDGE}")

PICTURE = r"!\["
# This matches both `[text](javascript:` and `[name]: javascript:`.
SCRIPT_LINK = r"\][(:]\s{0,9}<?(?:javascript|vbscript|data):"
PICTURE_OR_SCRIPT_LINK = re.compile(f"{PICTURE}|{SCRIPT_LINK}", re.IGNORECASE)
START_OF_TAG = re.compile("<[A-Z/!?]", re.IGNORECASE)

MAX_PARSED_CHARACTERS = 50_000  # parsing is slow, so a longer text with a `<` counts as HTML
_parser = MarkdownIt("commonmark").enable("table")


def escape_inline(text: str) -> str:
    """The text on one line, with Markdown's special characters escaped."""
    one_line = " ".join(printable(text).split())
    return SPECIAL_CHARACTER.sub(r"\\\g<0>", one_line)


def quote_message(text: str) -> str:
    """A message as a block quote that keeps its formatting. With HTML, a picture or a script link it is fenced."""
    lines = printable(text).strip("\n").split("\n")
    quote = "\n".join(f"> {line}" if line else ">" for line in lines)
    is_unsafe = PICTURE_OR_SCRIPT_LINK.search(quote) or _has_html(quote)
    return code_block(text) if is_unsafe else quote


def _has_html(markdown: str) -> bool:
    if "<" not in markdown:
        return False
    if len(markdown) > MAX_PARSED_CHARACTERS or is_slow_to_parse(markdown):
        return True
    if not START_OF_TAG.search(markdown):
        return False
    tokens = (token for block in _parser.parse(markdown) for token in (block, *(block.children or ())))
    return any(token.type in ("html_block", "html_inline") for token in tokens)
