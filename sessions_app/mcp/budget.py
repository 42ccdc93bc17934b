"""Keep an answer small enough for a model's context."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate, takewhile
from typing import Any, TypeVar

from sessions_app.lib.json_values import dump
from sessions_app.queries.paging import Page
from sessions_app.transcript import Json

T = TypeVar("T")
# An answer has at most 4,000 tokens. The rest is for the notice, the cursor and the fields beside the items.
ITEM_TOKENS = 3500
MAX_CHARACTERS_PER_TOKEN = 4
# Tokenizers differ, so this counts generously: short pieces of words and numbers, and every other character.
_TOKEN = re.compile(r" ?[A-Z]?[a-z]{1,4}| ?[A-Z]{1,2}|\d{1,2}| {1,4}|[\s\S]")
MAX_WORD_LENGTH = 100
_WORD_AT_END = re.compile(r"(?<![\w+!@#$%^&*-])[\w+!@#$%^&*-]*\Z", re.A)


def estimate_tokens(data: Any) -> int:
    """Return a high estimate of the tokens in the JSON of a value."""
    text = dump(data)
    # A Chinese character has three bytes, and counts as one and a half tokens.
    extra_bytes = len(text.encode()) - len(text)
    return max(len(_TOKEN.findall(text)) + extra_bytes // 4, len(text) // MAX_CHARACTERS_PER_TOKEN)


def fitting_length(text: str, tokens: int) -> int:
    """Return how many of the text's first characters fit. They do not end inside a word of normal length."""
    length = min(len(text), tokens * MAX_CHARACTERS_PER_TOKEN)
    while (estimate := estimate_tokens(text[:length])) > tokens:
        length = length * tokens // (estimate + 1)
    return length if length == len(text) else word_start(text, length) or length


def word_start(text: str, position: int) -> int:
    """Return where the word at a position starts. A secret that is cut in two could not be masked."""
    word = _WORD_AT_END.search(text, max(position - MAX_WORD_LENGTH, 0), position)
    return word.start() if word else position


def shorten(text: str, tokens: int) -> str:
    """Cut a text to this many tokens. It must be masked before, because half a secret is not recognised."""
    length = fitting_length(text, tokens)
    return text if length == len(text) else text[:length].rstrip() + "…"


def count_fitting(items: Sequence[Any], tokens: int = ITEM_TOKENS) -> int:
    """Return how many of the first items fit. The first one always does, so that paging goes on."""
    totals = accumulate(map(estimate_tokens, items))
    return max(len(list(takewhile(lambda total: total <= tokens, totals))), min(len(items), 1))


def fitting_page(load: Callable[[int], Page[T]], describe: Callable[[T], Json], limit: int) -> Json:
    """Return the items that fit, and the cursor that follows the last of them. `load` takes a page's size."""
    page = load(limit)
    items: list[Json] = []
    used_tokens = 0
    for item in map(describe, page.items):
        used_tokens += estimate_tokens(item)
        if items and used_tokens > ITEM_TOKENS:
            return {"items": items, "next_cursor": load(len(items)).next_cursor}
        items.append(item)
    return {"items": items, "next_cursor": page.next_cursor}
