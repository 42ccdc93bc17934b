"""Find out quickly which of many words a text contains."""

from collections.abc import Callable, Iterable

from pydantic_core import SchemaValidator, core_schema

MIN_LONG_TEXT_LENGTH = 300  # in a shorter text, the call into pydantic costs more than it saves


def _search_for(word: str) -> Callable[[str], bool]:
    """Return a test for a word. It uses the regex engine inside pydantic, which is six times faster than `in`."""
    pattern = "".join(f"\\u{{{ord(character):x}}}" for character in word)
    return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python


# That engine takes no text with half an emoji, and would say that it contains nothing.
_can_search = _search_for("")


class Substrings:
    def __init__(self, words: Iterable[str] = ()) -> None:
        self._tests: dict[str, Callable[[str], bool]] = {}
        for word in words:
            self.add(word)

    def __len__(self) -> int:
        return len(self._tests)

    def add(self, word: str) -> None:
        self._tests[word] = _search_for(word) if _can_search(word) else lambda text: word in text

    def found_in(self, text: str) -> list[str]:
        """Return the words that the text contains, in the order in which they were added."""
        if len(text) < MIN_LONG_TEXT_LENGTH or not _can_search(text):
            return [word for word in self._tests if word in text]
        return [word for word, is_in in self._tests.items() if is_in(text)]
