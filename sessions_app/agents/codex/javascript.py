"""Parse enough JavaScript to read the plain values in a script. Nothing is run."""

import re
from typing import Any, NamedTuple

from sessions_app.lib.json_values import REPLACEMENT

TOKEN = re.compile(
    r"""
    //.* | /\*[\s\S]*?(?:\*/|\Z)        # comments
    | "(?>[^"\\\n]|\\[\s\S])*+"?        # strings, whose end may be missing
    | '(?>[^'\\\n]|\\[\s\S])*+'?
    | `(?>[^`\\]|\\[\s\S])*+`?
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
    """The nodes between a pair of brackets."""

    opener: str
    nodes: list["Node"]


Node = str | Brackets
Names = dict[str, Any]  # the value of each variable, or None where only running the script would tell


def parse_script(code: str) -> list[Node]:
    """Return a script's tokens, nested by their brackets. Parsing stops where the nesting gets too deep."""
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


def node_at(nodes: list[Node], index: int) -> Node:
    """Return the node at an index, or "" past the end."""
    return nodes[index] if index < len(nodes) else ""


def bracket_content(node: Node, opener: str) -> list[Node] | None:
    """Return the nodes inside this node if it is brackets of the given kind, or else None."""
    return node.nodes if isinstance(node, Brackets) and node.opener == opener else None


def split_at_commas(nodes: list[Node]) -> list[list[Node]]:
    """Return the lists of nodes between the commas, without empty ones."""
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if node == ",":
            parts.append([])
        else:
            parts[-1].append(node)
    return [part for part in parts if part]


def value_of(nodes: list[Node], names: Names, start: int = 0) -> Any:
    """Return the value of the expression that begins at `start`, or None if only running the script would tell."""
    value, index = parse_operand(nodes, names, start)
    while node_at(nodes, index) == "+":
        more, index = parse_operand(nodes, names, index + 1)
        value = _join_strings([value, more], "")
    following = node_at(nodes, index)
    continues = isinstance(following, Brackets) or following == "." or following in OPERATORS
    return None if continues else value


def parse_operand(nodes: list[Node], names: Names, index: int) -> tuple[Any, int]:
    """Return the value of a literal or a variable, and the index after it.

    Fields, `.join()` and `.trim()` that follow it are applied.
    """
    if nodes[index : index + 3] == ["String", ".", "raw"]:
        template = node_at(nodes, index + 3)
        value: Any = template[1:-1] if isinstance(template, str) else None
        index += 4
    else:
        value = _node_value(node_at(nodes, index), names)
        index += 1
    while node_at(nodes, index) == ".":
        field = node_at(nodes, index + 1)
        arguments = bracket_content(node_at(nodes, index + 2), "(")
        if arguments is None:
            value = value.get(field) if isinstance(value, dict) and isinstance(field, str) else None
            index += 2
        elif field == "join" and isinstance(value, list):
            value = _join_strings(value, value_of(arguments, names))
            index += 3
        elif field == "trim" and isinstance(value, str):
            value = value.strip()
            index += 3
        else:
            break
    return value, index


def unescape(text: str) -> str:
    """Replace the backslash escapes in the text of a string literal. Rust writes its escapes in the same way."""
    # Going through UTF-16 joins the two halves in which JavaScript writes an emoji.
    return ESCAPE.sub(_escaped_character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _escaped_character(escape: re.Match[str]) -> str:
    """Return the character that a match of ESCAPE stands for."""
    digits = escape[1] or escape[2] or escape[3]
    return chr(int(digits, 16)) if digits else ESCAPED.get(escape[4], escape[4])


def _node_value(node: Node, names: Names) -> Any:
    """Return the value of one node: a literal, a variable or brackets. An unknown value is None."""
    if isinstance(node, Brackets):
        if node.opener == "{":
            return _object_value(node.nodes, names)
        values = [value_of(part, names) for part in split_at_commas(node.nodes)]
        return values if node.opener == "[" else next(reversed(values), None)
    if node.startswith("`"):
        return _template_value(node[1:-1], names)
    if node.startswith(("'", '"')):
        return unescape(node[1:-1])
    return int(node.replace("_", "")) if NUMBER.fullmatch(node) else names.get(node, CONSTANTS.get(node))


def _object_value(nodes: list[Node], names: Names) -> Names:
    """Return the fields of an object literal."""
    fields: Names = {}
    for part in split_at_commas(nodes):
        key = part[0]
        if key == "...":
            spread = value_of(part, names, 1)
            fields.update(spread if isinstance(spread, dict) else {})
        elif isinstance(key, str):
            fields[key.strip("\"'")] = value_of(part, names, 2 if node_at(part, 1) == ":" else 0)
    return fields


def _template_value(text: str, names: Names) -> str | None:
    """Return a template string with its placeholders filled in. One whose value is unknown stays as written."""
    pieces = PLACEHOLDER.split(text)
    pieces[::2] = map(unescape, pieces[::2])
    for index in range(1, len(pieces), 2):
        value = value_of(parse_script(pieces[index]), names)
        pieces[index] = str(value) if type(value) in (str, int) else f"${{{pieces[index]}}}"
    return _join_strings(pieces, "")


def _join_strings(pieces: list[Any], separator: Any) -> str | None:
    """Join strings, or return None if one is not a string or the result would be too long."""
    if not all(isinstance(piece, str) for piece in (separator, *pieces)):
        return None
    size = sum(len(piece) + len(separator) for piece in pieces)
    return str(separator.join(pieces)) if size <= MAX_BUILT_TEXT else None
