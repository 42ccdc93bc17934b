"""Render a document as HTML in which each piece of text says where it is in the source.

Each top-level block is a `div` with `data-start` and `data-end`. Each piece of text in it is a `span` with `data-at`,
which counts from the block's start, so that an edit changes the HTML of no other block. A piece that is not spelled
as it is shown, such as `&amp;`, also has `data-length`. All of these count code points.
"""

import re
from bisect import bisect_right
from html import escape
from urllib.parse import quote, unquote

from markdown_it.token import Token
from markupsafe import Markup

from dshviz.workspace.documents.markdown import ParsedText
from dshviz.workspace.documents.paths import is_markdown
from sessions_app.formatting.markdown import code_html

# Syntax colours are slow to make, so code after this many characters of it stays plain.
MAX_COLOURED_CODE = 20_000
TASK_BOX = re.compile(r"\[([ xX])\](?= )")
CJK_PAIR = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]\n[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
SCHEME_OR_HOST = re.compile(r"[a-zA-Z][\w+.-]*:|//")
IMAGE_ICON = '<svg class="icon" aria-hidden="true"><use href="#i-read"/></svg>'


def preview_html(parsed: ParsedText, link_url: str) -> Markup:
    """Render a text. A link to another Markdown file goes to `link_url`, with its target as the parameter `to`."""
    return Markup(_BlockWriter(parsed, link_url).write())


class _BlockWriter:
    def __init__(self, parsed: ParsedText, link_url: str) -> None:
        self.parsed = parsed
        self.link_url = link_url
        self.block_start = 0
        self.cell_column = 0  # where in its line the next table cell is looked for
        self.code_length = 0

    def write(self) -> str:
        parts = []
        for index, token in enumerate(self.parsed.tokens):
            if token.level == 0 and token.nesting >= 0:
                self.block_start, end = self.parsed.range_of(token)
                parts.append(f'<div data-start="{self.block_start}" data-end="{end}">')
            parts.append(self.token_html(index, token))
            if token.level == 0 and token.nesting <= 0:
                parts.append("</div>")
        return "".join(parts)

    def token_html(self, index: int, token: Token) -> str:
        if token.type == "inline":
            return self.inline_html(index, token)
        if token.type in ("fence", "code_block"):
            return self.code_block_html(token)
        if token.type == "tr_open":
            self.cell_column = 0
        if token.hidden:
            return ""
        if token.nesting < 0:
            return f"</{token.tag}>"
        # The content security policy forbids `style`, so a cell's alignment is a class.
        if "style" in token.attrs:
            return f'<{token.tag} class="{str(token.attrs["style"]).removeprefix("text-align:")}">'
        if "start" in token.attrs:
            return f'<ol start="{int(token.attrs["start"])}">'
        return f"<{token.tag}>"

    def inline_html(self, index: int, token: Token) -> str:
        first_line = token.map[0] if token.map else 0
        if self.parsed.tokens[index - 1].tag in ("td", "th"):
            offsets = self.cell_offsets(token.content, first_line)
        else:
            offsets = self.line_offsets(token.content, first_line)
        starts_list_item = self.parsed.tokens[index - 2].type == "list_item_open"
        writer = _InlineWriter(token.content, offsets, self.link_url)
        return writer.write(self.parsed.inline_tokens(token), may_be_task=starts_list_item)

    def line_offsets(self, content: str, first_line: int) -> dict[int, int]:
        """Map each line of a block's content to the source, which also has the marks of lists and quotes."""
        offsets = {}
        position = 0
        for number, line in enumerate(content.split("\n"), first_line):
            # The parser may have made the indent from part of a tab, so the line is looked for without it.
            indent = len(line) - len(line.lstrip())
            source_line = self.parsed.line(number)
            column = source_line.rfind(line.strip()) - indent if line.strip() else len(source_line) - len(line)
            offsets[position] = self.parsed.line_starts[number] + max(column, -indent) - self.block_start
            position += len(line) + 1
        return offsets

    def cell_offsets(self, content: str, line_number: int) -> dict[int, int]:
        """Map a table cell's content to the source, in which each of its `|` has a backslash."""
        source = content.replace("|", "\\|")
        column = max(self.parsed.line(line_number).find(source, self.cell_column), self.cell_column)
        self.cell_column = column + len(source)
        start = self.parsed.line_starts[line_number] + column - self.block_start
        bars = enumerate(re.finditer(r"\|", content), 1)
        return {0: start} | {bar.start(): start + bar.start() + count for count, bar in bars}

    def code_block_html(self, token: Token) -> str:
        code = token.content.removesuffix("\n")
        language = "".join(token.info.split()[:1]).lower()
        first_line = (token.map[0] if token.map else 0) + (token.type == "fence")
        offsets = self.line_offsets(code, first_line).values() if code else []
        self.code_length += len(code)
        coloured = code_html(code, language if self.code_length <= MAX_COLOURED_CODE else "")
        # Pygments leaves out a last line that is blank.
        lines = zip(offsets, [*str(coloured).split("\n"), ""], strict=False)
        html = "\n".join(f'<span data-at="{offset}">{line}</span>' for offset, line in lines)
        if language == "mermaid":
            return f'<figure class="diagram"><pre><code>{html}</code></pre></figure>'
        return f"<pre><code>{html}</code></pre>"


class _InlineWriter:
    """Walks the tokens of one paragraph, heading or cell, with a cursor in its content."""

    def __init__(self, content: str, offsets: dict[int, int], link_url: str) -> None:
        self.content = content
        self.offsets = offsets
        self.positions = list(offsets)
        self.link_url = link_url
        self.cursor = 0

    def write(self, tokens: list[Token], *, may_be_task: bool) -> str:
        parts = []
        box = TASK_BOX.match(tokens[0].content) if may_be_task and tokens and tokens[0].type == "text" else None
        if box:
            tokens[0].content = tokens[0].content[box.end() :]
            parts.append(f'<span class="task">{self.indivisible_span("☐" if box[1] == " " else "☑", box.end())}</span>')
        for token in tokens:
            parts.append(self.token_html(token))
            self.cursor = token.meta.get("end", self.cursor)
        return "".join(parts)

    def token_html(self, token: Token) -> str:
        match token.type:
            case "text":
                return self.text_html(token.content)
            case "text_special":
                return self.indivisible_span(token.content, self.cursor + len(token.markup))
            case "code_inline":
                return f"<code>{self.code_html(token)}</code>"
            case "softbreak" | "hardbreak":
                return self.break_html(token)
            case "image":
                # Only Markdown files are read, and nothing is fetched from the network, so an image is its description.
                source = unquote(str(token.attrs["src"]))[:200]
                label = self.indivisible_span(token.content or source, token.meta["end"])
                return f'<span class="image" title="{escape(source)}">{IMAGE_ICON}{label}</span>'
            case "link_open":
                self.cursor += 1
                return f"<a {self.link_attributes(str(token.attrs['href']))}>"
        self.cursor += len(token.markup)
        return f"<{token.tag}>" if token.nesting > 0 else f"</{token.tag}>"

    def text_html(self, text: str) -> str:
        start = self.content.find(text, self.cursor)
        if start < 0:  # the parser has decoded an address between < and >
            return self.indivisible_span(text, max(self.content.find(">", self.cursor), self.cursor))
        return self.spans(text, start)

    def code_html(self, token: Token) -> str:
        start = self.cursor + len(token.markup)
        # The parser takes one space from each end, if both have one.
        padding = 0 if self.content.startswith(token.markup, start + len(token.content)) else 1
        html = self.spans(token.content, start + padding)
        self.cursor += padding + len(token.markup)
        return html

    def break_html(self, token: Token) -> str:
        if "end" not in token.meta:
            self.cursor = self.content.find("\n", self.cursor) + 1
            # Chinese and Japanese have no spaces, also where the source has a new line.
            if token.type == "softbreak" and CJK_PAIR.match(self.content, self.cursor - 2):
                return ""
            while self.content.startswith((" ", "\t"), self.cursor):
                self.cursor += 1
        return "<br>" if token.type == "hardbreak" else "\n"

    def link_attributes(self, target: str) -> str:
        if target.lower().startswith(("http://", "https://", "mailto:")):
            return f'href="{escape(target)}" rel="noreferrer" target="_blank"'
        path, mark, fragment = target.partition("#")
        path = unquote(path.partition("?")[0])
        if not path and mark:
            return f'href="#{escape(fragment)}"'
        if self.link_url and is_markdown(path) and not SCHEME_OR_HOST.match(path):
            return f'href="{self.link_url}?to={quote(path)}{mark}{escape(fragment)}"'
        return f'title="{escape(unquote(target))}"'

    def spans(self, text: str, start: int) -> str:
        """Return text that the content has at `start`, with a span for each part that is unbroken in the source."""
        self.cursor = start + len(text)
        if not text:
            return ""
        breaks = self.positions[bisect_right(self.positions, start) : bisect_right(self.positions, self.cursor - 1)]
        return "".join(
            f'<span data-at="{self.offset(begin)}">{escape(text[begin - start : end - start], quote=False)}</span>'
            for begin, end in zip([start, *breaks], [*breaks, self.cursor], strict=True)
        )

    def indivisible_span(self, shown: str, end: int) -> str:
        """Return a span that stands for the content from the cursor to `end`, and is selected only as a whole."""
        at = self.offset(self.cursor)
        self.cursor = end
        return f'<span data-at="{at}" data-length="{self.offset(end - 1) + 1 - at}">{escape(shown)}</span>'

    def offset(self, position: int) -> int:
        known = self.positions[bisect_right(self.positions, position) - 1]
        return self.offsets[known] + position - known
