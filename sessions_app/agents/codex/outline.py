"""The tool calls that a script makes, as far as its text shows them."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from sessions_app.agents.codex.javascript import (
    Brackets,
    Names,
    Node,
    inside,
    node_at,
    operand,
    parse_script,
    split_at_commas,
    value_of,
)
from sessions_app.lib.json_values import as_list, as_object, as_objects, as_text

MAX_CALLS = 64
MAX_REPEATS = 64  # bodies of loops and functions that are read in all, which keeps the time linear
MAX_NESTING = 60
MAX_FIELDS = 20
MAX_PLAN_STEPS = 100
DECLARATIONS = ("const", "let", "var")
STATEMENT_ENDS = (";", "for", "function", *DECLARATIONS)
BRANCHES = ("if", "try", "catch", "allSettled", "switch")


class ScriptCall(NamedTuple):
    name: str
    arguments: Any


class Function(NamedTuple):
    parameters: list[Node]
    body: list[Node]


@dataclass(slots=True)
class Outline:
    calls: list[ScriptCall] = field(default_factory=list)
    branches: bool = False  # so a call may have been left out, or its failure caught
    prints_in_order: bool = True  # and not as each command happens to end


def outline_of(code: str) -> Outline:
    reader = OutlineReader()
    reader.read(parse_script(code), asynchronous=False)
    return reader.outline


class OutlineReader:
    """Follows variables, loops over written lists, and the script's own functions."""

    def __init__(self) -> None:
        self.outline = Outline()
        self.names: Names = {}
        self.functions: dict[str, Function] = {}
        self.repeats = 0
        self.nesting = 0

    def read(self, nodes: list[Node], *, asynchronous: bool) -> None:
        """`asynchronous` says that the code may run side by side with other code."""
        if self.nesting >= MAX_NESTING:
            return
        self.nesting += 1
        at = 0
        while at < len(nodes):
            node = nodes[at]
            asynchronous |= node in ("async", "then") and self.nesting > 1
            self.outline.branches |= node in BRANCHES
            self.outline.prints_in_order &= not (asynchronous and node == "text")
            after = (
                self.tool_call(nodes, at)
                or self.declaration(nodes, at)
                or self.for_loop(nodes, at, asynchronous)
                or self.map_call(nodes, at)
                or self.function_call(nodes, at, asynchronous)
            )
            if not after and isinstance(node, Brackets):
                self.read(node.nodes, asynchronous=asynchronous or (at > 0 and nodes[at - 1] == "then"))
            at = after or at + 1
        self.nesting -= 1

    # Each of these gives the position after what it has read, or None if something else stands at `at`.

    def tool_call(self, nodes: list[Node], at: int) -> int | None:
        if nodes[at] != "tools" or node_at(nodes, at + 1) != ".":
            return None
        name, arguments = node_at(nodes, at + 2), inside(node_at(nodes, at + 3), "(")
        if arguments is None or not isinstance(name, str):
            return None
        if len(self.outline.calls) < MAX_CALLS:
            self.outline.calls.append(ScriptCall(name, _bounded(value_of(arguments, self.names))))
        return at + 3

    def declaration(self, nodes: list[Node], at: int) -> int | None:
        name = node_at(nodes, at + 1)
        if nodes[at] == "function" and isinstance(name, str):
            self.functions[name] = Function(inside(node_at(nodes, at + 2), "(") or [], nodes[at + 3 : at + 4])
            return at + 4
        if nodes[at] not in DECLARATIONS or node_at(nodes, at + 2) != "=":
            return None
        function, end = _arrow_function(nodes, at + 3)
        if function and isinstance(name, str):
            self.functions[name] = function
            return end
        self.bind(name, value_of(nodes, self.names, at + 3))
        return at + 3

    def for_loop(self, nodes: list[Node], at: int, asynchronous: bool) -> int | None:
        head = inside(node_at(nodes, at + 1), "(") if nodes[at] == "for" else None
        if not head or node_at(head, 2) != "of":
            return None
        self.read(head[3:], asynchronous=asynchronous)
        end = _end_of_body(nodes, at + 2)
        for item in as_list(value_of(head, self.names, 3)) or [None]:
            self.run(Function([head[1]], nodes[at + 2 : end]), [item], asynchronous)
        return end

    def map_call(self, nodes: list[Node], at: int) -> int | None:
        if nodes[at + 1 : at + 3] != [".", "map"]:
            return None
        items, _ = operand(nodes, self.names, at)
        callback = inside(node_at(nodes, at + 3), "(") or [""]
        named = self.functions.get(callback[0]) if isinstance(callback[0], str) else None
        function = _arrow_function(callback, 0)[0] or named
        if not function:
            return None
        self.read(nodes[at : at + 1], asynchronous=False)
        for item in as_list(items) or [None]:
            self.run(function, [item], asynchronous=callback[0] == "async" or function is named)
        return at + 4

    def function_call(self, nodes: list[Node], at: int, asynchronous: bool) -> int | None:
        name, arguments = nodes[at], inside(node_at(nodes, at + 1), "(")
        if arguments is None or not isinstance(name, str) or name not in self.functions:
            return None
        self.read(arguments, asynchronous=asynchronous)
        awaited = at > 0 and nodes[at - 1] == "await"
        values = [value_of(part, self.names) for part in split_at_commas(arguments)]
        self.run(self.functions[name], values, asynchronous or not awaited)
        return at + 2

    def run(self, function: Function, values: list[Any], asynchronous: bool) -> None:
        if self.repeats < MAX_REPEATS:
            self.repeats += 1
            self.bind(Brackets("[", function.parameters), values)
            self.read(function.body, asynchronous=asynchronous)

    def bind(self, target: Node, value: Any) -> None:
        """Give a value to a name, or its parts to the names in `[a, b]` or `{a, b}`."""
        if isinstance(target, str):
            self.names[target] = value
            return
        for position, (name, *_) in enumerate(split_at_commas(target.nodes)):
            if target.opener == "[":
                self.bind(name, next(iter(as_list(value)[position : position + 1]), None))
            elif isinstance(name, str):
                self.bind(name, as_object(value).get(name))


def _bounded(arguments: Any) -> Any:
    """Variables that hold each other can make a short script's values huge, so only what the tools take is kept."""
    if not isinstance(arguments, dict):
        return as_text(arguments)
    fields = _plain_fields(arguments)
    if plan := as_objects(arguments.get("plan")):
        fields["plan"] = [_plain_fields(step) for step in plan[:MAX_PLAN_STEPS]]
    return fields


def _plain_fields(fields: Names) -> Names:
    return {name: value for name, value in islice(fields.items(), MAX_FIELDS) if isinstance(value, str | int)}


def _arrow_function(nodes: list[Node], at: int) -> tuple[Function | None, int]:
    at += node_at(nodes, at) == "async"
    if node_at(nodes, at + 1) != "=>":
        return None, at
    parameters, end = inside(nodes[at], "("), _end_of_body(nodes, at + 2)
    return Function([nodes[at]] if parameters is None else parameters, nodes[at + 2 : end]), end


def _end_of_body(nodes: list[Node], start: int) -> int:
    if inside(node_at(nodes, start), "{") is not None:
        return start + 1
    return next((at for at in range(start, len(nodes)) if nodes[at] in STATEMENT_ENDS), len(nodes))
