"""Regular expressions must match the same text on every Python that dshviz supports."""

import re
from pathlib import Path

import sessions_app

POSSESSIVE_GROUP_END = re.compile(r"(?<!\\)\)(?:[*+?]|\{\d*,?\d*\})\+")


def test_each_possessive_group_is_atomic():
    """Before Python 3.11.5, `(?:ab)*+` keeps the text of a repeat that failed halfway. `(?>ab)*+` is right."""
    sources = {file: file.read_text("utf-8") for file in Path(sessions_app.__file__).parent.rglob("*.py")}
    counts = {file: (len(POSSESSIVE_GROUP_END.findall(text)), text.count("(?>")) for file, text in sources.items()}
    assert any(possessive for possessive, _ in counts.values())
    assert [file for file, (possessive, atomic) in counts.items() if possessive > atomic] == []
