"""Marks parts of text from logs: search terms, phrases in reasoning, and the lines of a diff.

Every function that returns Markup escapes its input.
"""

import html
import re
from itertools import islice

from markupsafe import Markup, escape

from sessions_app.queries.terms import SearchQuery

MAX_MARKS = 60
HTML_TAG = re.compile(r"(<[^>]*>)")
# A model uses these phrases in its reasoning when it changes its mind or decides what to do next.
ENGLISH_TURNING_PHRASES = (
    r"Wait|Actually|However|Hmm+|Instead|Alternatively|On second thought|But wait|Let me \w+|I need to|I should"
    r"|I was wrong|That's wrong|Now I see|Now I understand"
)
TURNING_PHRASES = re.compile(
    # The start of a word is checked after its first letter, because a search for first letters is far faster.
    "|".join(rf"{phrase[0]}(?<!\w.){phrase[1:]}\b" for phrase in ENGLISH_TURNING_PHRASES.split("|"))
    + r"|等等|等一下|不对|其实|实际上|不过|但是|然而|让我|我需要|我应该|换个思路|换一种|重新考虑|仔细想|原来"
)
DIFF_LINE_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}


def mark_search_terms(content: str, query: SearchQuery | None) -> Markup:
    """Return text or HTML with the query's terms highlighted."""
    return _mark_matches(content, query.highlighter, "<mark>") if query and query.terms else escape(content)


def mark_turning_phrases(content: str) -> Markup:
    """Return reasoning, as text or HTML, with the phrases highlighted where the model changes its mind."""
    return _mark_matches(content, TURNING_PHRASES, '<mark class="turning">')


def _mark_matches(content: str, pattern: re.Pattern[str], opening_tag: str) -> Markup:
    """Put a <mark> around the pattern's first matches. If the content is HTML, its tags are not searched."""
    parts = HTML_TAG.split(escape(content))
    marks_left = MAX_MARKS
    for index in range(0, len(parts), 2):  # the parts at odd positions are tags
        text = html.unescape(parts[index])
        pieces = []
        position = 0
        for match in islice(pattern.finditer(text), marks_left):
            marks_left -= 1
            pieces += [html.escape(text[position : match.start()]), opening_tag, html.escape(match[0]), "</mark>"]
            position = match.end()
        if pieces:
            parts[index] = "".join([*pieces, html.escape(text[position:])])
    return Markup("".join(parts))


def diff_html(diff: str) -> Markup:
    """Return a unified diff with each line in a span whose class says whether it was added or removed."""
    spans = []
    for line in diff.removeprefix("@@\n").removesuffix("\n").split("\n"):
        css_class = DIFF_LINE_CLASSES.get(line[:1], "same")
        shown = "⋯" if line == "@@" else html.escape(line)
        spans.append(f'<span class="{css_class}">{shown}\n</span>')
    return Markup("".join(spans))


def first_line(text: str, max_length: int = 200) -> str:
    """Return the first line that is not blank, cut to `max_length` characters."""
    line = text[: 2 * max_length].lstrip().partition("\n")[0]
    return line if len(line) <= max_length else f"{line[:max_length]}…"
