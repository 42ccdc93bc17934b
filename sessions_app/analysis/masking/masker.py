"""Replace secrets with a mark. Only the secrets that search.py recognises are hidden, so some may remain."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from sessions_app.analysis.masking.patterns import KEY_AT_END
from sessions_app.analysis.masking.search import TextRange, find_secrets
from sessions_app.analysis.masking.substrings import Substrings
from sessions_app.analysis.masking.values import is_secret_field
from sessions_app.lib.escapes import CONTROL, ESCAPE, has_controls

MARK = "[masked]"
MIN_SECRET_LENGTH = 8
# Every text is searched for each tracked secret, so their number must not grow with the input.
MAX_TRACKED_SECRETS = 200
MAX_DEPTH = 100
MAX_CUT_SECRET_LENGTH = 500
NAME_FIELDS = ("name", "key", "Name", "Key")
WORD_START = re.compile(r"(?<![A-Za-z0-9])\S")
PRIVATE_KEY_LINE = re.compile(r"[A-Za-z0-9+/]{40,}")


class Masker:
    """Hides secrets and remembers them, so it also hides one that comes again without its name or cut short.

    Give it every text once before you use its results, because a later text can reveal a secret in an earlier one.
    """

    def __init__(self, known_secrets: Iterable[str] = ()) -> None:
        self._secret_ids: set[str] = set()
        self._tracked_secrets = Substrings()  # these are masked wherever they appear
        self._known_secrets: list[str] = []  # the end of a cut text is compared with these
        self._needs_sorting = False
        self._clean_text_hashes: set[int] = set()  # the patterns found nothing in these texts
        for secret in known_secrets:
            self._remember(secret)

    @property
    def count(self) -> int:
        """The number of different secrets that were found."""
        return len(self._secret_ids)

    @property
    def tracked_secrets(self) -> list[str]:
        """The secrets that are masked wherever they appear."""
        return sorted(self._tracked_secrets)

    def text(self, text: str) -> str:
        """Return the text with each secret replaced by the mark."""
        if len(text) < MIN_SECRET_LENGTH:
            return text
        # A colour code can split a secret in two, and it can also contain one, so both forms are searched.
        for form in dict.fromkeys((_without_controls(text), text)):
            ranges = [*self._find_by_patterns(form), *self._find_tracked(form)]
            if ranges:
                return _replace_with_marks(form, ranges)
        return text

    def cut_text(self, text: str) -> str:
        """Mask the start of a longer text, which may end in the middle of a secret."""
        visible = _without_controls(text).rstrip(".… ")
        start = self._find_cut_secret(visible)
        return self.text(text if start is None else visible[:start] + MARK)

    def data(self, value: Any, name: str = "", depth: int = 0) -> Any:
        """Return a masked copy of parsed JSON. The `name` of the field can show that its value is a secret."""
        if depth > MAX_DEPTH:
            return MARK
        if isinstance(value, dict):
            # Lists of settings are often written {"name": "API_KEY", "value": "..."}.
            setting = next((value[key] for key in NAME_FIELDS if isinstance(value.get(key), str)), "")
            names = {"value": setting, "Value": setting}
            return {self.text(key): self.data(item, names.get(key) or key, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item, name, depth + 1) for item in value]
        if type(value) in (str, int) and name and is_secret_field(name, str(value)):
            self._remember(str(value))
            return MARK
        return self.text(value) if isinstance(value, str) else value

    def _find_by_patterns(self, text: str) -> list[TextRange]:
        """Return the ranges that the patterns take for secrets, and remember those secrets."""
        if hash(text) in self._clean_text_hashes:
            return []
        ranges = merge_overlaps(find_secrets(text))
        for start, end in ranges:
            self._remember(text[start:end])
        if not ranges:
            self._clean_text_hashes.add(hash(text))
        return ranges

    def _remember(self, secret: str) -> None:
        # A private key is identified by its first line, because line numbers or a diff's signs may come between lines.
        has_several_lines = re.search(r"\s|\\n", secret)
        key_lines = [line.lstrip("+") for line in PRIVATE_KEY_LINE.findall(secret)] if has_several_lines else []
        secret_id = key_lines[0][-40:] if key_lines else secret.rstrip("-")
        if secret_id in self._secret_ids or MARK in secret:
            return
        self._secret_ids.add(secret_id)
        for part in key_lines or [secret]:
            self._known_secrets.append(" ".join(part.split()))
            # Tracking a password such as "postgres" would mask ordinary words.
            # The audit stores commands without their quotes, so there a password with spaces has no visible end.
            is_distinctive = len(part) >= MIN_SECRET_LENGTH and re.search(r"[\d !@#%^&*;]", part)
            if is_distinctive and len(self._tracked_secrets) < MAX_TRACKED_SECRETS:
                self._tracked_secrets.add(part)
        self._needs_sorting = True

    def _find_tracked(self, text: str) -> Iterable[TextRange]:
        """Yield the ranges in which a secret from an earlier text appears again."""
        for secret in self._tracked_secrets.found_in(text):
            start = text.find(secret)
            while start >= 0:
                end = start + len(secret)
                yield start, end
                start = text.find(secret, end)

    def _find_cut_secret(self, text: str) -> int | None:
        """If the text ends with the first part of a secret, return the index at which that part starts."""
        search_from = max(len(text) - MAX_CUT_SECRET_LENGTH, 0)
        # The end of a short text is more likely a whole word than a cut secret, so more of it must match.
        min_length = 4 if len(text) >= 30 else 12
        if self._known_secrets:
            for word in WORD_START.finditer(text, search_from, max(len(text) - min_length + 1, 0)):
                if self._is_start_of_known_secret(text[word.start() :]):
                    return word.start()
        key = KEY_AT_END.search(text, search_from)
        if not key:
            return None
        if any(find_secrets(key[0])):
            self._remember(key[0])
        return key.start()

    def _is_start_of_known_secret(self, text: str) -> bool:
        if self._needs_sorting:
            self._known_secrets.sort()
            self._needs_sorting = False
        index = bisect_left(self._known_secrets, text)
        return index < len(self._known_secrets) and self._known_secrets[index].startswith(text)


def _without_controls(text: str) -> str:
    """Return the text as it is displayed, with no colour codes or control characters."""
    if not has_controls(text):
        return text
    return CONTROL.sub("", ESCAPE.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


def merge_overlaps(ranges: Iterable[TextRange]) -> list[TextRange]:
    merged: list[TextRange] = []
    for start, end in sorted(ranges):
        if merged and start < merged[-1][1]:
            previous_start, previous_end = merged[-1]
            merged[-1] = previous_start, max(end, previous_end)
        else:
            merged.append((start, end))
    return merged


def _replace_with_marks(text: str, ranges: list[TextRange]) -> str:
    kept_parts = []
    previous_end = 0
    for start, end in merge_overlaps(ranges):
        kept_parts.append(text[previous_end:start])
        previous_end = end
    return MARK.join([*kept_parts, text[previous_end:]])
