"""Rules for summaries, folding and risks. They are data, and are applied when a page is drawn."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any

BUDGET_SECONDS = 0.25  # for each of the user's rules, on one page
MOST_REPEATS = 100_000


class Sort(StrEnum):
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
    """Raises ValueError with the reason."""
    import regex

    # Compiling unrolls counted repeats, and no timeout covers that.
    counts = re.findall(r"\{(\d+)", re.sub(r"\s", "", pattern))
    if math.prod(max(int(count), 1) for count in counts) > MOST_REPEATS:
        raise ValueError("its counted repeats are too large")
    try:
        return regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError, KeyError) as error:
        raise ValueError(str(error)) from error


class Rulebook:
    """The rules in force for one page. One that uses up its time matches nothing more, and is named in `slow`."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = [rule for rule in rules if rule.enabled]
        self.slow: set[Rule] = set()
        self._spent: dict[str, float] = defaultdict(float)
        self._for_tool: dict[tuple[str, str, str], list[Rule]] = {}

    def for_tool(self, sort: Sort, kind: str, name: str) -> list[Rule]:
        if (sort, kind, name) not in self._for_tool:
            of_sort = [rule for rule in self.rules if rule.sort == sort]
            self._for_tool[sort, kind, name] = [
                rule
                for rule in of_sort
                if not rule.tool or any(self._apply(rule, rule.tool, word, whole=True) for word in (kind, name))
            ]
        return self._for_tool[sort, kind, name]

    def search(self, rule: Rule, text: str) -> Any:
        return self._apply(rule, rule.pattern, text)

    def match(self, rule: Rule, text: str) -> Any:
        found = self.search(rule, text)
        return None if not found or self.excepts(rule, text) else found

    def excepts(self, rule: Rule, text: str) -> bool:
        return bool(rule.unless and self._apply(rule, rule.unless, text)) or rule in self.slow

    def _apply(self, rule: Rule, pattern: str, text: str, *, whole: bool = False) -> Any:
        find = compiled(pattern).fullmatch if whole else compiled(pattern).search
        if not rule.custom:
            return find(text)
        began, left = time.thread_time(), BUDGET_SECONDS - self._spent[rule.key]
        try:
            if left <= 0 or rule in self.slow:
                raise TimeoutError
            return find(text, timeout=left)
        except (TimeoutError, MemoryError):
            self.slow.add(rule)
            return None
        finally:
            self._spent[rule.key] += time.thread_time() - began
