"""Choose the searchable text of an event, and split it into the words of the search index."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from sessions_app.lib.escapes import ESCAPE
from sessions_app.lib.json_values import as_text, parse_or_none
from sessions_app.transcript import Event, Kind

SEARCHABLE_KINDS = frozenset(
    {
        Kind.TITLE,
        Kind.PROMPT,
        Kind.REPORT,
        Kind.REASONING,
        Kind.REPLY,
        Kind.DRAFT,
        Kind.CALL,
        Kind.RESULT,
        Kind.APPROVAL,
        Kind.TODOS,
        Kind.RETRY,
        Kind.ERROR,
        Kind.COMMAND,
        Kind.COMPACTION,
    }
)
HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
KANA = "\u3040-\u30ff\uff66-\uff9f"
HANGUL = "\u1100-\u11ff\u3130-\u318f\uac00-\ud7af"
CJK = HAN + KANA + HANGUL
# A word is a run of letters and digits. In Chinese, Japanese and Korean, each character is indexed as a word.
LETTER = rf"[^\W_{CJK}]"
LETTER_RUN = re.compile(f"{LETTER}+")
CJK_CHARACTER = re.compile(f"[{CJK}]")
MAX_REMEMBERED_WORDS = 400_000
MIN_BASE64_LENGTH = 400
# Encoded data uses more different characters than this, and a long word or number does not.
MAX_DISTINCT_CHARACTERS = 48
BASE64 = re.compile(rb"[A-Za-z0-9+/]{%d,}" % MIN_BASE64_LENGTH)
SLICE_LENGTH = 1 << 20
# No word and no base64 data goes on after white space, a CJK character or this punctuation.
SLICE_BOUNDARY = re.compile(rf"[\s{CJK}!-*,\-.:-@\[-`{{-~]")
_BYTES = [bytes([byte]) for byte in range(256)]
_ASCII = bytes(range(128))
# Tables for `bytes.translate`.
_LOWERCASE_OR_SPACE = b"".join(byte.lower() if byte.isalnum() else b" " for byte in _BYTES)
_BASE64_AS_X = b"".join(b"x" if byte.isalnum() or byte in b"+/" else b" " for byte in _BYTES)
_SAMPLED_BASE64_RUN = b"x" * (MIN_BASE64_LENGTH // 8)


class Indexer:
    """Splits events into words. It remembers the words that it has returned, so that each is written only once."""

    def __init__(self) -> None:
        self.known_words: set[bytes] = set()

    def entries(self, events: Iterable[Event]) -> tuple[list[tuple[int, bytes]], list[bytes]]:
        """Return each searchable event's number with its words, and the words that were not returned before."""
        entries: list[tuple[int, bytes]] = []
        new_words: list[bytes] = []
        for event in events:
            if event.kind not in SEARCHABLE_KINDS:
                continue
            parts = []
            for text in _slices(searchable_text(event.kind, event.label, event.text)):
                if words := words_of(text):
                    parts.append(b" ".join(words))
                    new_words += self._remember(words)
            if parts:
                entries.append((event.id, b" ".join(parts)))
        return entries, new_words

    def _remember(self, words: set[bytes]) -> set[bytes]:
        """Add the words to the known ones, and return those that were not known."""
        if len(self.known_words) > MAX_REMEMBERED_WORDS:
            self.known_words.clear()
        unknown = words - self.known_words
        self.known_words |= unknown
        return unknown


def searchable_text(kind: str, label: str, text: str) -> str:
    """Return the text in which an event is searched. For a call, it is the tool's name and the argument values."""
    if kind == Kind.CALL:
        text = as_text("\n".join([label, *_leaf_values(parse_or_none(text))]))
    return ESCAPE.sub("", text) if "\x1b" in text else text


def words_of(text: str) -> set[bytes]:
    """Return the distinct words of a text, in lower case and as UTF-8. Long base64 data is left out."""
    data = text.encode()
    # Looking at every eighth byte quickly rules out base64 in most texts.
    if _SAMPLED_BASE64_RUN in data[::8].translate(_BASE64_AS_X):
        data = BASE64.sub(_blank_if_encoded, data)
    if text.isascii():
        return set(data.translate(_LOWERCASE_OR_SPACE).split())
    non_ascii = "".join(set(data.translate(None, _ASCII).decode())).casefold()
    # The pattern is much slower than `translate`, so it is used only for letters such as é.
    if LETTER_RUN.search(non_ascii):
        spaced_words = " ".join(LETTER_RUN.findall(data.decode().casefold())).encode()
    else:
        spaced_words = data.translate(_LOWERCASE_OR_SPACE)
    return {*spaced_words.split(), *map(str.encode, CJK_CHARACTER.findall(non_ascii))}


def longest_word(text: str) -> str:
    """Return the word by which the index best finds this text, or "" if it has none."""
    return max(LETTER_RUN.findall(text.casefold()), key=len, default="")


def _slices(text: str) -> Iterator[str]:
    """Cut a text between words. A list of all the words of a long text would take ten times the text's memory."""
    start = 0
    while len(text) - start > SLICE_LENGTH and (boundary := SLICE_BOUNDARY.search(text, start + SLICE_LENGTH)):
        yield text[start : boundary.end()]
        start = boundary.end()
    yield text[start:]


def _blank_if_encoded(run: re.Match[bytes]) -> bytes:
    """Return a space in place of base64 data, and any other long word unchanged."""
    return b" " if len(set(run[0])) > MAX_DISTINCT_CHARACTERS else run[0]


def _leaf_values(arguments: Any) -> Iterator[str]:
    """Yield all plain values in nested JSON as text, in order. It does not recurse, so any depth is safe."""
    pending = [arguments]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += reversed(value.values())
        elif isinstance(value, list):
            pending += reversed(value)
        elif value is not None:
            yield str(value)
