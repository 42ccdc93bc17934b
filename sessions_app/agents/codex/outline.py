"""Find the tool calls that a script makes, by reading its code without running it."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from sessions_app.agents.codex.javascript import (
    Brackets,
    Names,
    Node,
    bracket_content,
    node_at,
    parse_operand,
    parse_script,
    split_at_commas,
    value_of,
)
from sessions_app.lib.json_values import as_list, as_object, as_objects, as_text

MAX_CALLS = 64
MAX_REPEATS = 64  # the total of loop and function bodies that are read, which keeps the time linear
MAX_NESTING = 60
MAX_FIELDS = 20
MAX_PLAN_STEPS = 100
DECLARATIONS = ("const", "let", "var")
STATEMENT_ENDS = (";", "for", "function", *DECLARATIONS)
BRANCH_WORDS = ("if", "try", "catch", "allSettled", "switch")


class ScriptCall(NamedTuple):
    """A tool call in a script's code."""

    name: str
    arguments: Any


class Function(NamedTuple):
    """A function or a loop body in a script."""

    parameters: list[Node]
    body: list[Node]


@dataclass(slots=True)
class Outline:
    """The calls that a script's code makes, and how far their order can be trusted."""

    calls: list[ScriptCall] = field(default_factory=list)
    has_branches: bool = False  # if so, a call may have been skipped, or its failure caught
    prints_in_order: bool = True  # false if it prints each result whenever its command ends


def outline_of(code: str) -> Outline:
    """Return the outline of a script's code."""
    reader = OutlineReader()
    reader.read(parse_script(code), asynchronous=False)
    return reader.outline


class OutlineReader:
    """Walks through a script. It follows variables, loops over literal lists, and the script's own functions."""

    def __init__(self) -> None:
        self.outline = Outline()
        self.names: Names = {}
        self.functions: dict[str, Function] = {}
        self.repeats = 0
        self.nesting = 0

    def read(self, nodes: list[Node], *, asynchronous: bool) -> None:
        """Add the calls in these nodes to the outline.

        `asynchronous` says that they may run in parallel with other code.
        """
        if self.nesting >= MAX_NESTING:
            return
        self.nesting += 1
        index = 0
        while index < len(nodes):
            node = nodes[index]
            if node in ("async", "then") and self.nesting > 1:
                asynchronous = True
            if node in BRANCH_WORDS:
                self.outline.has_branches = True
            if asynchronous and node == "text":  # `text()` prints
                self.outline.prints_in_order = False
            after = (
                self.read_tool_call(nodes, index)
                or self.read_declaration(nodes, index)
                or self.read_for_loop(nodes, index, asynchronous)
                or self.read_map_call(nodes, index)
                or self.read_function_call(nodes, index, asynchronous)
            )
            if not after and isinstance(node, Brackets):
                self.read(node.nodes, asynchronous=asynchronous or (index > 0 and nodes[index - 1] == "then"))
            index = after or index + 1
        self.nesting -= 1

    # The next five methods return the index after what they read, or None if something else stands at `index`.

    def read_tool_call(self, nodes: list[Node], index: int) -> int | None:
        """Read `tools.name(arguments)`."""
        if nodes[index] != "tools" or node_at(nodes, index + 1) != ".":
            return None
        name = node_at(nodes, index + 2)
        arguments = bracket_content(node_at(nodes, index + 3), "(")
        if arguments is None or not isinstance(name, str):
            return None
        if len(self.outline.calls) < MAX_CALLS:
            self.outline.calls.append(ScriptCall(name, _limit_arguments(value_of(arguments, self.names))))
        return index + 3

    def read_declaration(self, nodes: list[Node], index: int) -> int | None:
        """Read the declaration of a variable or a function."""
        name = node_at(nodes, index + 1)
        if nodes[index] == "function" and isinstance(name, str):
            self.functions[name] = Function(
                bracket_content(node_at(nodes, index + 2), "(") or [], nodes[index + 3 : index + 4]
            )
            return index + 4
        if nodes[index] not in DECLARATIONS or node_at(nodes, index + 2) != "=":
            return None
        function, end = _parse_arrow_function(nodes, index + 3)
        if function and isinstance(name, str):
            self.functions[name] = function
            return end
        self.bind(name, value_of(nodes, self.names, index + 3))
        return index + 3

    def read_for_loop(self, nodes: list[Node], index: int, asynchronous: bool) -> int | None:
        """Read `for (const item of items)`, with its body once for each item."""
        head = bracket_content(node_at(nodes, index + 1), "(") if nodes[index] == "for" else None
        if not head or node_at(head, 2) != "of":
            return None
        self.read(head[3:], asynchronous=asynchronous)
        end = _end_of_body(nodes, index + 2)
        for item in as_list(value_of(head, self.names, 3)) or [None]:
            self.read_body(Function([head[1]], nodes[index + 2 : end]), [item], asynchronous)
        return end

    def read_map_call(self, nodes: list[Node], index: int) -> int | None:
        """Read `items.map(function)`, with the function once for each item."""
        if nodes[index + 1 : index + 3] != [".", "map"]:
            return None
        items, _ = parse_operand(nodes, self.names, index)
        callback = bracket_content(node_at(nodes, index + 3), "(") or [""]
        named = self.functions.get(callback[0]) if isinstance(callback[0], str) else None
        function = _parse_arrow_function(callback, 0)[0] or named
        if not function:
            return None
        self.read(nodes[index : index + 1], asynchronous=False)
        for item in as_list(items) or [None]:
            self.read_body(function, [item], asynchronous=callback[0] == "async" or function is named)
        return index + 4

    def read_function_call(self, nodes: list[Node], index: int, asynchronous: bool) -> int | None:
        """Read a call of one of the script's own functions."""
        name = nodes[index]
        arguments = bracket_content(node_at(nodes, index + 1), "(")
        if arguments is None or not isinstance(name, str) or name not in self.functions:
            return None
        self.read(arguments, asynchronous=asynchronous)
        awaited = index > 0 and nodes[index - 1] == "await"
        values = [value_of(part, self.names) for part in split_at_commas(arguments)]
        self.read_body(self.functions[name], values, asynchronous or not awaited)
        return index + 2

    def read_body(self, function: Function, values: list[Any], asynchronous: bool) -> None:
        """Read a function's body with its parameters set to these values."""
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


def _limit_arguments(arguments: Any) -> Any:
    """Return only the plain fields that tools take. Variables that hold each other can make a value huge."""
    if not isinstance(arguments, dict):
        return as_text(arguments)
    fields = _plain_fields(arguments)
    if plan := as_objects(arguments.get("plan")):
        fields["plan"] = [_plain_fields(step) for step in plan[:MAX_PLAN_STEPS]]
    return fields


def _plain_fields(fields: Names) -> Names:
    """Return those of the first fields whose values are strings or integers."""
    return {name: value for name, value in islice(fields.items(), MAX_FIELDS) if isinstance(value, str | int)}


def _parse_arrow_function(nodes: list[Node], index: int) -> tuple[Function | None, int]:
    """Return the arrow function at an index, or None if there is none, and the index after it."""
    if node_at(nodes, index) == "async":
        index += 1
    if node_at(nodes, index + 1) != "=>":
        return None, index
    parameters = bracket_content(nodes[index], "(")
    end = _end_of_body(nodes, index + 2)
    return Function([nodes[index]] if parameters is None else parameters, nodes[index + 2 : end]), end


def _end_of_body(nodes: list[Node], start: int) -> int:
    """Return the index after a body, which is a block in braces or a single statement."""
    if bracket_content(node_at(nodes, start), "{") is not None:
        return start + 1
    return next((index for index in range(start, len(nodes)) if nodes[index] in STATEMENT_ENDS), len(nodes))
