"""Rules for summaries, folding and risks. They are data, so users can change them and add their own."""

import math
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any

# A user's rule earns time with each text that it is tried on, far more than an ordinary pattern needs.
SECONDS_PER_TRY = 0.0002
SECONDS_PER_CHARACTER = 0.000005
# It can save up no more than this, so a runaway pattern is stopped quickly even late in a long session.
MAX_SAVED_SECONDS = 0.25
MAX_REPEATS = 100_000


class RuleType(StrEnum):
    SUMMARY = "summary"
    FOLD = "fold"
    COMMAND = "command"
    OUTPUT = "output"
    LARGE = "large"
    REPEATED = "repeated"
    UNRESOLVED = "unresolved"
    NO_RESULT = "no_result"


@dataclass(frozen=True)
class Rule:
    key: str
    sort: str
    text: str
    tool: str = ""  # matches the whole of a call's kind or name; blank for any
    pattern: str = ""
    unless: str = ""
    threshold: int | None = None
    enabled: bool = True
    custom: bool = False


@lru_cache(maxsize=512)
def compiled(pattern: str) -> Any:
    """Compile a rule's pattern, ignoring case. Raise ValueError with the reason if it is invalid or too large."""
    import regex

    # Compiling unrolls counted repeats, and no timeout covers that.
    counts = re.findall(r"\{(\d+)", re.sub(r"\s", "", pattern))
    if math.prod(max(int(count), 1) for count in counts) > MAX_REPEATS:
        raise ValueError("its counted repeats are too large")
    try:
        return regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError, KeyError) as error:
        raise ValueError(str(error)) from error


class Rulebook:
    """The rules in force. One that uses up its time matches nothing more, and is named in `slow`."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = [rule for rule in rules if rule.enabled]
        self.slow: set[Rule] = set()
        self._saved_seconds: dict[str, float] = {}
        self._for_tool: dict[tuple[str, str, str], list[Rule]] = {}

    def for_tool(self, sort: RuleType, kind: str, name: str) -> list[Rule]:
        """Return the enabled rules of one sort that apply to a tool with this kind or name."""
        if (sort, kind, name) not in self._for_tool:
            of_sort = [rule for rule in self.rules if rule.sort == sort]
            self._for_tool[sort, kind, name] = [
                rule
                for rule in of_sort
                if not rule.tool or any(self._find_in_time(rule, rule.tool, word, whole=True) for word in (kind, name))
            ]
        return self._for_tool[sort, kind, name]

    def search(self, rule: Rule, text: str) -> Any:
        """Return the first match of the rule's pattern in the text, or None. The rule's `unless` is not tried."""
        return self._find_in_time(rule, rule.pattern, text)

    def match(self, rule: Rule, text: str) -> Any:
        """Return the first match of the rule's pattern anywhere in the text, or None if its `unless` matches too."""
        found = self.search(rule, text)
        return None if not found or self.is_excluded(rule, text) else found

    def is_excluded(self, rule: Rule, text: str) -> bool:
        """Return whether the rule must ignore the text, because its `unless` matches or the rule was too slow."""
        return bool(rule.unless and self._find_in_time(rule, rule.unless, text)) or rule in self.slow

    def _find_in_time(self, rule: Rule, pattern: str, text: str, *, whole: bool = False) -> Any:
        """Return the pattern's match, or None. A user's rule that uses up its time is added to `slow`."""
        find = compiled(pattern).fullmatch if whole else compiled(pattern).search
        if not rule.custom:
            return find(text)
        if rule in self.slow:
            return None
        earned = SECONDS_PER_TRY + SECONDS_PER_CHARACTER * len(text)
        allowed = self._saved_seconds.get(rule.key, MAX_SAVED_SECONDS) + earned
        began = time.thread_time()
        try:
            found = find(text, timeout=allowed)
        except (TimeoutError, MemoryError):
            self.slow.add(rule)
            return None
        left = allowed - (time.thread_time() - began)
        self._saved_seconds[rule.key] = min(left, MAX_SAVED_SECONDS)
        if left < 0:
            self.slow.add(rule)
        return found
