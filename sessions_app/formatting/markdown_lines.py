"""Shows the start of a Markdown text on one line, as in a row, a menu or a tooltip."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.token import Token
from markupsafe import Markup, escape

from sessions_app.formatting.markdown import build_parser, is_slow_to_parse

MAX_LINE_LENGTH = 200
# Marks and link targets take room in the source but not on the line.
EXTRA_SOURCE_LENGTH = 400
MAY_HAVE_MARKS = re.compile(r"[*`#\[|>~]|^\s*(?:[-+=_]|\d+[.)])", re.MULTILINE)
FILE_PATTERN = re.compile(r"/\*|\*\.\w")
WHITESPACE = re.compile(r"\s+")

# A backslash on such a line is far more often part of a Windows path than an escape.
_parser = build_parser().disable(["escape", "entity", "code", "reference"]).enable("image")


class Phrase(NamedTuple):
    text: str
    tag: str = ""  # "b", "code" or nothing


def markdown_line(text: str, max_length: int = MAX_LINE_LENGTH) -> Markup:
    """Return the start of Markdown as HTML for one line. It has bold text and code, but no blocks and no links."""
    return Markup("").join(
        Markup("<{0}>{1}</{0}>").format(phrase.tag, phrase.text) if phrase.tag else escape(phrase.text)
        for phrase in _first_phrases(text, max_length)
    )


def markdown_text(text: str, max_length: int = MAX_LINE_LENGTH) -> str:
    """Return the start of Markdown as one line of plain text, without its marks."""
    return "".join(phrase.text for phrase in _first_phrases(text, max_length))


def _first_phrases(text: str, max_length: int) -> list[Phrase]:
    source = text[: max_length + EXTRA_SOURCE_LENGTH].strip()
    needs_parsing = MAY_HAVE_MARKS.search(source) and not is_slow_to_parse(source)
    phrases = _block_phrases(_parser.parse(source)) if needs_parsing else [Phrase(source)]
    kept: list[Phrase] = []
    room = max_length
    for phrase in phrases:
        words = WHITESPACE.sub(" ", phrase.text)
        if len(words) > room:
            return [*kept, Phrase(f"{words[:room]}…", phrase.tag)]
        if words:
            kept.append(Phrase(words, phrase.tag))
        room -= len(words)
    return kept


def _block_phrases(tokens: list[Token]) -> Iterator[Phrase]:
    """Yield the text of each block, with a dot between list items and table cells."""
    separator = ""
    is_heading = False
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            is_heading = token.type == "heading_open"
        elif token.type in ("list_item_close", "th_close", "td_close") and separator:
            separator = " · "
        elif token.content.strip():
            yield Phrase(separator)
            separator = " "
            if token.children:
                yield from _inline_phrases(token, is_heading)
            else:
                yield Phrase(token.content.strip(), "code")


def _inline_phrases(paragraph: Token, is_heading: bool) -> Iterator[Phrase]:
    # These marks stay, because they are part of a name such as __init__.py or of a pattern such as src/*.py.
    kept_marks = ("_", "__", "*") if FILE_PATTERN.search(paragraph.content) else ("_", "__")
    bold_depth = int(is_heading)
    for token in paragraph.children or ():
        if token.type == "code_inline":
            yield Phrase(token.content, "code")
        elif token.tag == "br":
            yield Phrase(" ")
        elif token.markup == "**":
            bold_depth += token.nesting
        else:
            text = token.markup if token.markup in kept_marks else token.content
            yield Phrase(text, "b" if bold_depth else "")
