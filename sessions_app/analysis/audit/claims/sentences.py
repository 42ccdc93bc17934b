"""Splits a Markdown reply into the sentences that the agent says in its own voice."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_SENTENCE = 800

FENCE = re.compile(r"```|~~~")
LIST_MARK = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +|\d{1,3}、")
TABLE_RULE = re.compile(r"[-:| ]+")
CODE_SPAN = r"`[^`]+`"
QUOTATION = r'"[^"]{1,200}"|“[^“”]{1,200}”|「[^「」]{1,200}」|『[^『』]{1,200}』'
LINK = re.compile(r"\[([^\[\]]+)\]\([^()]*\)")
# Code is matched first and kept, because a star in it is no emphasis.
EMPHASIS = re.compile(rf"({CODE_SPAN})|\*+|(?<!\w)__|__(?!\w)|\ufe0f")
_END = r"[.!?](?<!e\.g.)(?<!i\.e.)(?<!\.\..) |[。！？～]"
SENTENCE_END = re.compile(rf"{CODE_SPAN}|{QUOTATION}|(?P<end>{_END})")


class Line(NamedTuple):
    text: str  # with its Markdown marks, but for the mark of a list item
    heading: str  # what introduces the list, table or code block that it is in
    fenced: bool = False  # it is in a code block


def lines_in(reply: str) -> Iterator[Line]:
    """Every line but those of block quotes."""
    heading, fenced = "", False
    after_heading = False
    for line in filter(None, map(str.strip, reply.splitlines())):
        if FENCE.match(line) and line.count("```") < 2:
            fenced = not fenced
        elif fenced:
            yield Line(line, heading, fenced=True)
        elif line.startswith(">") or TABLE_RULE.fullmatch(line):
            continue
        elif list_mark := LIST_MARK.match(line):
            yield Line(line[list_mark.end() :], heading)
        elif line.startswith("|"):
            yield Line(": ".join(filter(None, map(str.strip, line.split("|")))), heading)
        elif _is_heading(line):
            yield Line(line.lstrip("# "), "")
            heading, after_heading = line.lstrip("# ")[-MAX_SENTENCE:], True
            continue
        else:
            # Only the first paragraph belongs to a heading, since a closing remark often follows the last section.
            heading = heading if after_heading else ""
            yield Line(line, heading)
        after_heading = False


def sentences_in(line: str) -> list[str]:
    """The sentences of a line, with no Markdown marks but backticks."""
    text = " ".join(line.split())
    if "](" in text:
        text = LINK.sub(r"\1", text)
    if "*" in text or "__" in text or "\ufe0f" in text:
        text = EMPHASIS.sub(lambda match: match[1] or "", text)
    ends = [match.end() for match in SENTENCE_END.finditer(text) if match["end"]]
    sentences = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [sentence[:MAX_SENTENCE] for sentence in sentences if sentence]


def _is_heading(line: str) -> bool:
    is_bold = line.startswith("**") and line.endswith("**")
    is_label = len(line) <= 20 and line.isalpha()
    return line.startswith("#") or line.rstrip("*").endswith((":", "：")) or is_bold or is_label
