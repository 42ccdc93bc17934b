"""The plain data in a script. Plans and requests for approval that code mode makes are recorded nowhere else."""

import re
from collections.abc import Iterator
from typing import Any

from sessions_app.sources.values import parse_or_none

TOKEN = re.compile(
    r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`(?:[^`\\]|\\[\s\S])*+`?|\w+|\S"""
)
NOT_JSON = re.compile(r'\\u[0-9a-fA-F]{4}|\\([\s\S])|"')


def literals(script: str) -> Iterator[Any]:
    """Each array with its objects and each object with its strings, inner ones first. Nothing is evaluated."""
    opened: list[Any] = []
    key = previous = ""
    for token in TOKEN.findall(script):
        if token.startswith(("//", "/*")):
            continue
        if token in ("{", "["):
            opened.append({} if token == "{" else [])
        elif token in ("}", "]") and opened:
            closed = opened.pop()
            if opened and isinstance(opened[-1], list):
                opened[-1].append(closed)
            yield closed
        elif token == ":":
            key = previous.strip("\"'")
        elif previous == ":" and token[0] in "\"'`" and opened and isinstance(opened[-1], dict):
            opened[-1][key] = parse_or_none(f'"{NOT_JSON.sub(_as_json, token[1:-1])}"')
        previous = token


def _as_json(found: re.Match[str]) -> str:
    if found[0] == '"':
        return '\\"'
    return found[0] if found[1] is None or found[1] in '\\"bfnrt' else found[1]
