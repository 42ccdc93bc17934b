"""Every tool's row, and the quick choice of the signs that an output may hold."""

import re
from collections import defaultdict
from string import ascii_letters

from sessions_app.analysis.audit.summaries import (
    c,
    dart,
    dotnet,
    elixir,
    go,
    hooks,
    java,
    javascript,
    javascript_tests,
    php,
    powershell,
    python,
    ruby,
    rust,
    shell,
    swift,
)
from sessions_app.analysis.audit.summaries.rows import Sign, Tool

FAMILIES = (
    python,
    javascript_tests,
    javascript,
    go,
    rust,
    java,
    dotnet,
    powershell,
    ruby,
    php,
    swift,
    c,
    dart,
    elixir,
    shell,
    hooks,
)
TOOLS: list[Tool] = [tool for family in FAMILIES for tool in family.TOOLS]

ONLY_LETTERS = bytes(byte if chr(byte) in ascii_letters else ord(" ") for byte in range(256))
CHINESE = re.compile(r"[\u4e00-\u9fff]")
ANY_TEXT, CHINESE_TEXT = b"", b"-"  # keys for the clues that have no English word


def _ascii_words(text: str) -> list[bytes]:
    return text.encode("ascii", "replace").translate(ONLY_LETTERS).split()


def _index() -> dict[bytes, dict[str, list[tuple[Tool, Sign]]]]:
    """Signs by clue, and clues by their longest word, so that one pass over a text replaces hundreds of searches."""
    index: dict[bytes, dict[str, list[tuple[Tool, Sign]]]] = defaultdict(lambda: defaultdict(list))
    for tool in TOOLS:
        for sign in tool.signs:
            for clue in sign.clue.split("|"):
                key = max(_ascii_words(clue), key=len, default=CHINESE_TEXT if CHINESE.search(clue) else ANY_TEXT)
                index[key][clue].append((tool, sign))
    return dict(index)


INDEX = _index()
KEYS = frozenset(INDEX)


def signs_to_try(text: str) -> list[tuple[Tool, Sign]]:
    """Return each sign, with its tool, whose clue is in the text and whose `unless` texts are not."""
    keys = [ANY_TEXT, *sorted(KEYS.intersection(_ascii_words(text)))]
    if not text.isascii() and CHINESE.search(text):
        keys.append(CHINESE_TEXT)
    rows = dict.fromkeys(row for key in keys for clue, rows in INDEX[key].items() if clue in text for row in rows)
    return [(tool, sign) for tool, sign in rows if not any(other in text for other in sign.unless)]
