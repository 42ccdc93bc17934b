"""Find out quickly which of many words a text contains."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

Test = Callable[[str], bool]
MIN_LONG_TEXT_LENGTH = 500  # in a shorter text, the call into pydantic costs more than it saves
CHARACTERS_BEFORE_SWITCH = 200_000  # loading pydantic takes longer than searching this much text without it
MAX_PATTERN_LENGTH = 200  # pydantic refuses a very long pattern


class Substrings:
    def __init__(self, words: Iterable[str] = ()) -> None:
        self._words = dict.fromkeys(words)
        self._tests: list[tuple[str, Test]] = []
        self._searched = 0

    def __len__(self) -> int:
        return len(self._words)

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def add(self, word: str) -> None:
        self._words[word] = None

    def found_in(self, text: str) -> list[str]:
        """Return the words that the text contains, in the order in which they were added."""
        self._searched += len(text)
        is_worth_it = self._words and len(text) >= MIN_LONG_TEXT_LENGTH and self._searched >= CHARACTERS_BEFORE_SWITCH
        if not (is_worth_it and _can_search(text)):
            return [word for word in self._words if word in text]
        tests = self._tests
        if len(tests) < len(self._words):
            tests = self._tests = tests + [(word, _test_for(word)) for word in list(self._words)[len(tests) :]]
        return [word for word, is_in in tests if is_in(text)]


def _test_for(word: str) -> Test:
    if len(word) > MAX_PATTERN_LENGTH or not _can_search(word):
        return lambda text: word in text
    return _compile("".join(f"\\u{{{ord(character):x}}}" for character in word))


def _can_search(text: str) -> bool:
    """False for a text with half an emoji, in which pydantic would find nothing."""
    return _any_text()(text)


@cache
def _any_text() -> Test:
    return _compile("")


def _compile(pattern: str) -> Test:
    """Use the regex engine inside pydantic, which finds a word six times faster than `in` does."""
    from pydantic_core import SchemaValidator, core_schema

    return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
