"""Puts the verdict of each claim into the HTML of a reply, after the paragraph, item or cell that makes it."""

import html
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from markupsafe import Markup

from sessions_app.formatting.markup import HTML_TAG
from sessions_app.models import Claim

END_OF_LINE = re.compile(r"(?=</(?:p|li|t[dh]|h[1-6]|pre)>|<br>|\n<[uo]l[ >])")
NOT_A_WORD = re.compile(r"[\W_]+")


class MarkedReply(NamedTuple):
    html: Markup
    unplaced: list[Claim]  # their words were not found in the HTML


def mark_claims(reply_html: Markup, claims: Iterable[Claim], badge_for: Callable[[Claim], str]) -> MarkedReply:
    """Insert `badge_for(claim)` after the line where each claim ends. Equal badges on one line are shown once."""
    lines = END_OF_LINE.split(str(reply_html))
    words = ""
    line_ends = []
    for line in lines:
        words += _letters(html.unescape(HTML_TAG.sub("", line)))
        line_ends.append(len(words))

    badges: list[dict[str, None]] = [{} for _line in lines]
    unplaced = []
    previous_start = 0
    for claim in claims:
        wanted = _letters(claim.text)
        start = words.find(wanted, previous_start)
        if start < 0:
            start = words.find(wanted)
        if start < 0 or not wanted:
            unplaced.append(claim)
            continue
        previous_start = start
        index = next(index for index, end in enumerate(line_ends) if end >= start + len(wanted))
        badges[index][f" {badge_for(claim).strip()}"] = None
    return MarkedReply(Markup("".join(line + "".join(own) for line, own in zip(lines, badges, strict=True))), unplaced)


def _letters(text: str) -> str:
    """Keep only letters and digits, because a stored claim has lost its Markdown marks and some punctuation."""
    return NOT_A_WORD.sub("", text)
