"""Enough of JavaScript to read the plain values in a script. Nothing is run."""

import re
from typing import Any, NamedTuple

from sessions_app.lib.json_values import REPLACEMENT

TOKEN = re.compile(
    r"""
    //.* | /\*[\s\S]*?(?:\*/|\Z)        # comments
    | "(?:[^"\\\n]|\\[\s\S])*+"?        # strings, whose end may be missing
    | '(?:[^'\\\n]|\\[\s\S])*+'?
    | `(?:[^`\\]|\\[\s\S])*+`?
    | [\w$]+ | => | \.\.\. | \S
    """,
    re.VERBOSE,
)
ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([\s\S]))")
ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": REPLACEMENT, "\n": ""}
PLACEHOLDER = re.compile(r"(?<!\\)\$\{([\w$.]{1,80})\}")
NUMBER = re.compile(r"[0-9][0-9_]{0,14}")
OPERATORS = frozenset("?|&*/%-<>=")
CONSTANTS = {"true": True, "false": False}
MAX_DEPTH = 40
MAX_BUILT_TEXT = 200_000  # a few lines could otherwise double a string until memory is full


class Brackets(NamedTuple):
    opener: str
    nodes: list["Node"]


Node = str | Brackets
Names = dict[str, Any]  # the value of each variable, or None where only running the script would tell


def parse_script(code: str) -> list[Node]:
    """Its tokens, nested by their brackets. A script that is nested too deeply is read up to there."""
    opened: list[list[Node]] = [[]]
    for token in TOKEN.findall(code):
        if token in ("(", "[", "{"):
            if len(opened) > MAX_DEPTH:
                break
            brackets = Brackets(token, [])
            opened[-1].append(brackets)
            opened.append(brackets.nodes)
        elif token in (")", "]", "}"):
            if len(opened) > 1:
                opened.pop()
        elif not token.startswith(("//", "/*")):
            opened[-1].append(token)
    return opened[0]


def node_at(nodes: list[Node], at: int) -> Node:
    return nodes[at] if at < len(nodes) else ""


def inside(node: Node, opener: str) -> list[Node] | None:
    return node.nodes if isinstance(node, Brackets) and node.opener == opener else None


def split_at_commas(nodes: list[Node]) -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if node == ",":
            parts.append([])
        else:
            parts[-1].append(node)
    return [part for part in parts if part]


def value_of(nodes: list[Node], names: Names, start: int = 0) -> Any:
    """The value of the expression that begins at `start`, or None."""
    value, at = operand(nodes, names, start)
    while node_at(nodes, at) == "+":
        more, at = operand(nodes, names, at + 1)
        value = _joined([value, more], "")
    following = node_at(nodes, at)
    goes_on = isinstance(following, Brackets) or following == "." or following in OPERATORS
    return None if goes_on else value


def operand(nodes: list[Node], names: Names, at: int) -> tuple[Any, int]:
    """A literal or a variable with the fields that are taken from it, and the position after them."""
    if nodes[at : at + 3] == ["String", ".", "raw"]:
        template = node_at(nodes, at + 3)
        value, at = template[1:-1] if isinstance(template, str) else None, at + 4
    else:
        value, at = _literal(node_at(nodes, at), names), at + 1
    while node_at(nodes, at) == ".":
        field, arguments = node_at(nodes, at + 1), inside(node_at(nodes, at + 2), "(")
        if arguments is None:
            value, at = value.get(field) if isinstance(value, dict) and isinstance(field, str) else None, at + 2
        elif field == "join" and isinstance(value, list):
            value, at = _joined(value, value_of(arguments, names)), at + 3
        elif field == "trim" and isinstance(value, str):
            value, at = value.strip(), at + 3
        else:
            break
    return value, at


def unescape(text: str) -> str:
    """The text of a quoted string. Rust writes its escapes in the same way."""
    # The detour joins the two halves in which JavaScript writes an emoji.
    return ESCAPE.sub(_character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(escape: re.Match[str]) -> str:
    digits = escape[1] or escape[2] or escape[3]
    return chr(int(digits, 16)) if digits else ESCAPED.get(escape[4], escape[4])


def _literal(node: Node, names: Names) -> Any:
    if isinstance(node, Brackets):
        if node.opener == "{":
            return _object(node.nodes, names)
        values = [value_of(part, names) for part in split_at_commas(node.nodes)]
        return values if node.opener == "[" else next(reversed(values), None)
    if node.startswith("`"):
        return _template(node[1:-1], names)
    if node.startswith(("'", '"')):
        return unescape(node[1:-1])
    return int(node.replace("_", "")) if NUMBER.fullmatch(node) else names.get(node, CONSTANTS.get(node))


def _object(nodes: list[Node], names: Names) -> Names:
    fields: Names = {}
    for part in split_at_commas(nodes):
        key = part[0]
        if key == "...":
            spread = value_of(part, names, 1)
            fields.update(spread if isinstance(spread, dict) else {})
        elif isinstance(key, str):
            fields[key.strip("\"'")] = value_of(part, names, 2 if node_at(part, 1) == ":" else 0)
    return fields


def _template(text: str, names: Names) -> str | None:
    """A placeholder whose value is unknown stays as it is written."""
    pieces = PLACEHOLDER.split(text)
    pieces[::2] = map(unescape, pieces[::2])
    for at in range(1, len(pieces), 2):
        value = value_of(parse_script(pieces[at]), names)
        pieces[at] = str(value) if type(value) in (str, int) else f"${{{pieces[at]}}}"
    return _joined(pieces, "")


def _joined(pieces: list[Any], separator: Any) -> str | None:
    if not all(isinstance(piece, str) for piece in (separator, *pieces)):
        return None
    size = sum(len(piece) + len(separator) for piece in pieces)
    return str(separator.join(pieces)) if size <= MAX_BUILT_TEXT else None
