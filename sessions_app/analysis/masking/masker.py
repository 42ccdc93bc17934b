"""Replace secrets with a mark. Best effort: see secret_patterns for what is recognised."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from sessions_app.analysis.masking.patterns import KEY_START, Place, find_secrets, is_named_secret
from sessions_app.lib.escapes import CONTROL, ESCAPE, has_controls

MARK = "[masked]"
# Each is searched for in every text, so their number must not grow with the input.
MOST_FOLLOWED = 200
DEEPEST = 100
WORD_START = re.compile(r"(?<![A-Za-z0-9])\S")
KEY_LINE = re.compile(r"[A-Za-z0-9+/]{40,}")


class Masker:
    """Remembers what it has masked. Show it everything once, and it also knows those secrets bare or cut short."""

    def __init__(self) -> None:
        self._secrets: set[str] = set()
        self._followed: set[str] = set()
        self._beginnings: list[str] = []
        self._unsorted = False
        self._clean: set[int] = set()  # hashes of texts in which the patterns found nothing

    @property
    def count(self) -> int:
        """Of different secrets, however often each appears."""
        return len(self._secrets)

    def text(self, text: str) -> str:
        # Colour codes vanish when text is shown, which may join the halves of a secret. They can also hold one.
        for form in dict.fromkeys((_shown(text), text)) if len(text) >= 8 else ():
            if places := [*self._recognised(form), *self._repeated(form)]:
                return _replaced(form, places)
        return text

    def cut_text(self, text: str) -> str:
        """For the start of a longer text, which may end in the middle of a secret."""
        shown = _shown(text).rstrip(".… ")
        start = self._unfinished(shown)
        return self.text(text if start is None else shown[:start] + MARK)

    def data(self, value: Any, name: str = "", depth: int = 0) -> Any:
        """Parsed JSON, in which the name of a field can show that it holds a secret."""
        if depth > DEEPEST:
            return MARK
        if isinstance(value, dict):
            # Lists of settings are often written {"name": "API_KEY", "value": "..."}.
            names: dict[str, Any] = {"value": value["name"]} if isinstance(value.get("name"), str) else {}
            return {self.text(key): self.data(item, names.get(key) or key, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item, name, depth + 1) for item in value]
        if type(value) in (str, int) and name and is_named_secret(name, str(value)):
            self._remember(str(value))
            return MARK
        return self.text(value) if isinstance(value, str) else value

    def _recognised(self, text: str) -> list[Place]:
        if hash(text) in self._clean:
            return []
        places = _merged(find_secrets(text))
        for start, end in places:
            self._remember(text[start:end])
        if not places:
            self._clean.add(hash(text))
        return places

    def _remember(self, secret: str) -> None:
        # A private key is the same key with line numbers or a diff's signs between its lines.
        lines = [line.lstrip("+") for line in KEY_LINE.findall(secret)] if re.search(r"\s|\\n", secret) else []
        identity = lines[0][-40:] if lines else secret.rstrip("-")
        if identity in self._secrets or MARK in secret:
            return
        self._secrets.add(identity)
        for piece in lines or [secret]:
            self._beginnings.append(" ".join(piece.split()))
            # Following a password such as "postgres" would mask ordinary words.
            if len(piece) >= 8 and re.search(r"\d", piece) and len(self._followed) < MOST_FOLLOWED:
                self._followed.add(piece)
        self._unsorted = True

    def _repeated(self, text: str) -> Iterable[Place]:
        for secret in self._followed:
            at = text.find(secret)
            while at >= 0:
                yield at, at + len(secret)
                at = text.find(secret, at + len(secret))

    def _unfinished(self, text: str) -> int | None:
        if self._unsorted:
            self._beginnings.sort()
            self._unsorted = False
        known, tail = self._beginnings, max(len(text) - 500, 0)
        # A short text is more likely a whole word than something cut.
        shortest = 4 if len(text) >= 30 else 12
        for word in WORD_START.finditer(text, tail, max(len(text) - shortest + 1, 0)) if known else ():
            ending = text[word.start() :]
            at = bisect_left(known, ending)
            if at < len(known) and known[at].startswith(ending):
                return word.start()
        found = KEY_START.search(text, tail)
        if found and any(find_secrets(found[0])):
            self._remember(found[0])
        return found.start() if found else None


def _shown(text: str) -> str:
    if not has_controls(text):
        return text
    return CONTROL.sub("", ESCAPE.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


def _merged(places: Iterable[Place]) -> list[Place]:
    merged: list[Place] = []
    for start, end in sorted(places):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _replaced(text: str, places: list[Place]) -> str:
    kept, done = [], 0
    for start, end in _merged(places):
        kept.append(text[done:start])
        done = end
    return MARK.join([*kept, text[done:]])
