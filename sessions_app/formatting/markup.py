"""Text from logs as HTML. Every function here escapes what it is given."""

import html
import re
from functools import lru_cache
from itertools import islice
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from sessions_app.queries.terms import Query

MOST_HIGHLIGHTED = 12_000
MOST_MARKS = 60
HEADING = re.compile(r"^\*\*([^*\n]+)\*\*$", re.MULTILINE)
TAG = re.compile(r"(<[^>]*>)")
TURNING_PHRASES = re.compile(
    r"\b(?:Wait|Actually|However|Hmm+|Instead|Alternatively|On second thought|But wait|Let me \w+|I need to|I should"
    r"|I was wrong|That's wrong|Now I (?:see|understand))\b"
    r"|等等|等一下|不对|其实|实际上|不过|但是|然而|让我|我需要|我应该|换个思路|换一种|重新考虑|仔细想|原来"
)
_formatter = HtmlFormatter[str](nowrap=True)


def code(text: str, language: str = "") -> Markup:
    if language and len(text) <= MOST_HIGHLIGHTED and (lexer := _lexer(language.lower())):
        return Markup(highlight(text, lexer, _formatter).removesuffix("\n"))
    return escape(text)


@lru_cache(maxsize=64)
def _lexer(language: str) -> Any:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def _parser() -> MarkdownIt:
    # This preset escapes raw HTML, and without images nothing that a log names is ever fetched.
    parser = MarkdownIt("js-default", {"breaks": True, "highlight": lambda text, name, _: str(code(text, name))})

    def cell(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
        # The content security policy forbids style attributes.
        if style := tokens[at].attrs.pop("style", ""):
            tokens[at].attrSet("class", style.removeprefix("text-align:"))
        return str(renderer.renderToken(tokens, at, options, env))

    def link(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
        # A relative link in a log means a file on the agent's machine, not a page of ours.
        target = tokens[at].attrs.pop("href")
        web = target.startswith(("http://", "https://"))
        tokens[at].attrs.update({"href": target, "rel": "noreferrer", "target": "_blank"} if web else {"title": target})
        return str(renderer.renderToken(tokens, at, options, env))

    for rule, render in (("th_open", cell), ("td_open", cell), ("link_open", link)):
        parser.add_render_rule(rule, render)
    return parser.disable("image")


_markdown = _parser()


@lru_cache(maxsize=1024)
def markdown(text: str) -> Markup:
    # A sparse table or deep nesting can make a page of any size out of a few characters.
    most, lines = 8 * len(text) + 1000, text.split("\n")
    sparse = max(line.count("|") for line in lines) * len(lines) > most
    if not sparse and len(rendered := _markdown.render(text)) < most:
        return Markup(rendered)
    return Markup("<pre>{}</pre>").format(text)


def marked(content: str, query: Query | None) -> Markup:
    """Highlight a query in text, or between the tags of markup."""
    return _wrap(content, query.highlighter, "<mark>") if query and query.terms else escape(content)


def turning(text: str) -> Markup:
    """Reasoning is shown as it was written, except for the bold headings that summaries of it have."""
    return Markup(HEADING.sub(r"<b>\1</b>", _wrap(text, TURNING_PHRASES, '<mark class="turning">')))


def _wrap(content: str, pattern: re.Pattern[str], tag: str) -> Markup:
    parts, marks = TAG.split(escape(content)), 0
    for at in range(0, len(parts), 2):
        text, pieces, done = html.unescape(parts[at]), [], 0
        for found in islice(pattern.finditer(text), MOST_MARKS - marks):
            marks += 1
            pieces += [html.escape(text[done : found.start()]), tag, html.escape(found[0]), "</mark>"]
            done = found.end()
        if pieces:
            parts[at] = "".join([*pieces, html.escape(text[done:])])
    return Markup("".join(parts))


def diff(text: str) -> Markup:
    classes = {"+": "added", "-": "removed", "@": "hunk"}
    lines = (
        f'<span class="{classes.get(line[:1], "same")}">{"⋯" if line == "@@" else html.escape(line)}\n</span>'
        for line in text.removeprefix("@@\n").removesuffix("\n").split("\n")
    )
    return Markup("".join(lines))


def first_line(text: str, most: int = 200) -> str:
    line = text[: 2 * most].lstrip().partition("\n")[0]
    return line if len(line) <= most else f"{line[:most]}…"
