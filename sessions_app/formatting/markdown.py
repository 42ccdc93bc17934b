"""Renders Markdown and source code from logs as HTML. Every function here escapes its input."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

MAX_HIGHLIGHTED_LENGTH = 12_000
MAX_BRACKET_DEPTH = 10
BRACKET_OR_BLANK_LINE = re.compile(r"[\[\]]|\n[> ]{0,20}\n")
MAX_DEEP_BRACKETS = 200
BOLD_TEXT = re.compile(r"\*\*(?![\s*/])([^*\n]{1,300})(?<![\s/])\*\*")
CJK_CHARACTER = re.compile("[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]")
_formatter = HtmlFormatter[str](nowrap=True)


def code_html(text: str, language: str = "") -> Markup:
    """Return code with syntax colours. Long code, and code in an unknown language, is only escaped."""
    lexer = _find_lexer(language.lower()) if language and len(text) <= MAX_HIGHLIGHTED_LENGTH else None
    if lexer is None:
        return escape(text)
    return Markup(highlight(text, lexer, _formatter).removesuffix("\n"))


def _find_lexer(language: str) -> Any:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def _render_table_cell(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """Open a table cell with its alignment as a class, because the content security policy forbids `style`."""
    if style := tokens[index].attrs.pop("style", ""):
        tokens[index].attrSet("class", style.removeprefix("text-align:"))
    return str(renderer.renderToken(tokens, index, options, env))


def _render_link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """Open a link. Only a web address can be clicked, because a relative one names a file on the agent's machine."""
    attributes = tokens[index].attrs
    target = attributes.pop("href")
    if target.startswith(("http://", "https://")):
        attributes.update(href=target, rel="noreferrer", target="_blank")
    else:
        attributes["title"] = target
    return str(renderer.renderToken(tokens, index, options, env))


def parse_cjk_bold(state: StateInline, silent: bool) -> bool:
    """Parse bold Chinese, Japanese or Korean. CommonMark needs a space after punctuation, and they write none."""
    found = None if silent else BOLD_TEXT.match(state.src, state.pos, state.posMax)
    if not found or found[1].count("`") % 2 or not CJK_CHARACTER.search(state.src, state.pos, found.end() + 1):
        return False
    end_of_text = state.posMax
    state.pos, state.posMax = found.span(1)
    state.push("strong_open", "strong", 1).markup = "**"
    state.md.inline.tokenize(state)
    state.push("strong_close", "strong", -1).markup = "**"
    state.pos, state.posMax = found.end(), end_of_text
    return True


def build_parser() -> MarkdownIt:
    options = {"breaks": True, "highlight": lambda text, language, _attributes: str(code_html(text, language))}
    parser = MarkdownIt("js-default", options)  # this preset escapes raw HTML
    parser.inline.ruler.before("emphasis", "cjk_bold", parse_cjk_bold)
    parser.add_render_rule("th_open", _render_table_cell)
    parser.add_render_rule("td_open", _render_table_cell)
    parser.add_render_rule("link_open", _render_link)
    # An image would make the browser fetch an address that a log names.
    return parser.disable("image")


_parser = build_parser()


def is_slow_to_parse(text: str) -> bool:
    """Whether many brackets are open at once. The parser reads ahead from each of them, which can take seconds."""
    depth = deep_brackets = 0
    for mark in BRACKET_OR_BLANK_LINE.findall(text):
        if mark == "[":
            depth += 1
            deep_brackets += depth > MAX_BRACKET_DEPTH
        else:
            depth = max(depth - 1, 0) if mark == "]" else 0
    return deep_brackets > MAX_DEEP_BRACKETS


def markdown_html(text: str) -> Markup:
    """Render Markdown, or return it as preformatted text if that would be slow or make far too much HTML."""
    # A table of empty cells, or deep nesting, can turn a few characters into a page of any size.
    max_html_length = 8 * len(text) + 1000
    lines = text.split("\n")
    possible_table_cells = max(line.count("|") for line in lines) * len(lines)
    if possible_table_cells <= max_html_length and not is_slow_to_parse(text):
        rendered = _parser.render(text)
        if len(rendered) < max_html_length:
            return Markup(rendered)
    return Markup("<pre>{}</pre>").format(text)
