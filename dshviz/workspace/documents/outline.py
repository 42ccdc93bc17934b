"""The sections of a document."""

import re
from collections import Counter
from dataclasses import dataclass

from dshviz.workspace.documents.markdown import ParsedText, parse, plain_text


@dataclass
class Section:
    """A heading with everything below it, subsections too. The range is in code points."""

    level: int
    title: str
    slug: str  # what a link names after "#", by GitHub's rule
    start: int
    end: int


def outline(text: str) -> list[Section]:
    return sections_of(parse(text))


def sections_of(parsed: ParsedText) -> list[Section]:
    sections: list[Section] = []
    unfinished: list[Section] = []
    slug_counts = Counter[str]()
    for index, token in enumerate(parsed.tokens):
        # A heading inside a quote or a list starts no section.
        if token.type != "heading_open" or token.level > 0:
            continue
        title = plain_text(parsed.inline_tokens(parsed.tokens[index + 1])).strip()
        slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        unique_slug = f"{slug}-{slug_counts[slug]}" if slug_counts[slug] else slug
        slug_counts[slug] += 1
        section = Section(int(token.tag[1]), title, unique_slug, parsed.range_of(token)[0], len(parsed.text))
        while unfinished and unfinished[-1].level >= section.level:
            unfinished.pop().end = section.start
        unfinished.append(section)
        sections.append(section)
    return sections
