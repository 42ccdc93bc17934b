"""Parse a document's Markdown, and keep enough of the source's positions to find each piece again."""

import re
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from sessions_app.formatting.markdown import is_slow_to_parse, parse_cjk_bold

FRONT_MATTER = re.compile(r"---[ \t]*\n(?P<content>[\w\"'-]+:.*\n(?:.*\n)*?)---[ \t]*$", re.MULTILINE)
BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)


@dataclass
class ParsedText:
    """The blocks of a text. What is inside each block is parsed only when it is asked for."""

    text: str
    tokens: list[Token]
    line_starts: list[int]
    environment: dict[str, Any] = field(default_factory=dict)  # this holds the link definitions

    def line(self, number: int) -> str:
        return self.text[self.line_starts[number] : self.line_starts[number + 1] - 1]

    def range_of(self, token: Token) -> tuple[int, int]:
        """Return the range of a block's lines, without the white space at its end."""
        first_line, end_line = token.map or (0, 0)
        start = self.line_starts[first_line]
        return start, start + len(self.text[start : self.line_starts[end_line]].rstrip())

    def inline_tokens(self, token: Token) -> list[Token]:
        if is_slow_to_parse(token.content):
            return [Token("text", "", 0, content=token.content)]
        return _parser.inline.parse(token.content, _parser, self.environment, [])


def parse(text: str) -> ParsedText:
    line_starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    parsed = ParsedText(text, [], line_starts)
    front_matter = FRONT_MATTER.match(text)
    if front_matter:
        # Markdown would take it for a rule and a heading. Blank lines in its place keep the line numbers.
        line_count = front_matter[0].count("\n") + 1
        content = front_matter["content"]
        parsed.tokens.append(Token("fence", "code", 0, map=[0, line_count], info="yaml", content=content))
        text = "\n" * (line_count - 1) + text[front_matter.end() :]
    _parser.block.parse(text, _parser, parsed.environment, parsed.tokens)
    return parsed


def plain_text(tokens: list[Token]) -> str:
    """Return inline tokens as text without markup."""
    return "".join(" " if token.type.endswith("break") else token.content for token in tokens)


def _with_end(rule: RuleFuncInlineType) -> RuleFuncInlineType:
    """Wrap a rule, so that its last token tells where its source ends. A link's target is in no token's text."""

    def wrapper(state: StateInline, silent: bool) -> bool:
        is_found = rule(state, silent)
        if is_found and not silent:
            state.tokens[-1].meta["end"] = state.pos
        return is_found

    return wrapper


def _break_tag(state: StateInline, silent: bool) -> bool:
    """Read `<br>`, the only way to break a line in a table. All other HTML stays text."""
    match = BREAK_TAG.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("hardbreak", "br", 0).meta["end"] = match.end()
    state.pos = match.end()
    return True


def _build_parser() -> MarkdownIt:
    parser = MarkdownIt("js-default")  # this preset has tables, and does not read raw HTML
    for name in ("link", "image", "autolink"):
        parser.inline.ruler.at(name, _with_end(getattr(rules_inline, name)))
    parser.inline.ruler.before("emphasis", "cjk_bold", parse_cjk_bold)
    parser.inline.ruler.push("break_tag", _break_tag)
    return parser


_parser = _build_parser()
