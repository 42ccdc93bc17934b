"""Reads a Bash script into statements, with tree-sitter's grammar."""

import re
from functools import cache
from typing import TYPE_CHECKING

from sessions_app.analysis.shell.statements import Body, Joint, Statement

if TYPE_CHECKING:
    from tree_sitter import Language, Node

NEVER_RUN = {"function_definition", "comment", "heredoc_body", "raw_string"}
GROUPS = {"subshell": Body.SUBSHELL, "compound_statement": Body.GROUP}
SUBSTITUTIONS = {"command_substitution", "process_substitution"}
JOINTS = {"&&": Joint.AND, "||": Joint.OR, "|": Joint.PIPE, "|&": Joint.PIPE}
WRITING = {">", ">>", "&>", "&>>", ">|"}
ESCAPE_IN_STRING = re.compile(r'\\(["$`\\])')
ESCAPE_IN_WORD = re.compile(r"\\([ ;()'\"])")


def parse_bash(script: str) -> list[Statement]:
    from tree_sitter import Parser

    return _statements_in(Parser(_grammar()).parse(script.encode(errors="replace")).root_node)


@cache
def _grammar() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _statements_in(node: "Node") -> list[Statement]:
    statements: list[Statement] = []
    _add_all(statements, node.children, Joint.NEXT)
    return statements


def _add_all(statements: list[Statement], nodes: list["Node"], joint: Joint) -> None:
    """Append the statements in the nodes. `joint` ties the first of them to the statement before it."""
    for node in nodes:
        type = node.type
        if type in JOINTS:
            joint = JOINTS[type]
        elif type == "&" and statements:
            statements[-1].background = True
        elif node.named_child_count and type not in NEVER_RUN:
            _add(statements, node, joint)
            joint = Joint.NEXT


def _add(statements: list[Statement], node: "Node", joint: Joint) -> None:
    """Append the statement that a node stands for, or several for a list or a pipeline."""
    # Lists are made flat, because the grammar reads `a && b 2>&1 | c` as `(a && b) | c`.
    if node.type in ("list", "pipeline"):
        _add_all(statements, node.children, joint)
    elif node.type == "redirected_statement":
        count = len(statements)
        _add_all(statements, node.children_by_field_name("body"), joint)
        if len(statements) == count:
            statements.append(Statement(joint))
        redirects = [child for child in node.named_children if child.type.endswith("_redirect")]
        _apply_redirects(statements, redirects)
    elif node.type == "command":
        spoken = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        statements.append(Statement(joint, [_word(part) for part in spoken], substitutions=_substitutions(node)))
        _apply_redirects(statements, node.children_by_field_name("redirect"))
    elif node.type in GROUPS:
        statements.append(Statement(joint, body=_statements_in(node), body_type=GROUPS[node.type]))
    elif node.type in SUBSTITUTIONS:
        statements.append(Statement(joint, substitutions=[_statements_in(node)]))
    elif node.type == "variable_assignment":
        statements.append(Statement(joint, variables=_variable(node, "name"), substitutions=_substitutions(node)))
    else:
        variables = _variable(node, "variable") if node.type == "for_statement" else {}
        statements.append(Statement(joint, variables=variables, body=_statements_in(node)))


def _apply_redirects(statements: list[Statement], redirects: list["Node"]) -> None:
    """Set the last statement's input and output files. Commands after a here-document's mark are appended."""
    statement = statements[-1]
    for redirect in redirects:
        parts = redirect.children
        if redirect.type == "herestring_redirect":
            statement.stdin = _word(parts[-1])
        elif redirect.type == "heredoc_redirect":
            statement.stdin = "".join(_text(part) for part in parts if part.type == "heredoc_body")
            # The grammar puts the rest of a here-document's first line inside it.
            statement.words += map(_word, redirect.children_by_field_name("argument"))
            _apply_redirects(statements, redirect.children_by_field_name("redirect"))
            _add_all(statements, [part for part in parts if not part.type.endswith("_redirect")], Joint.NEXT)
        else:
            # The grammar takes the arguments after a redirection for further destinations.
            targets = [_word(target) for target in redirect.children_by_field_name("destination")]
            statement.words += targets[1:]
            if any(part.type in WRITING for part in parts):
                statement.outputs += targets[:1]


def _substitutions(node: "Node") -> list[list[Statement]]:
    """Return the statements of each `$(...)` or `<(...)` inside the node."""
    found = []
    for child in node.named_children:
        if child.type in SUBSTITUTIONS:
            found.append(_statements_in(child))
        elif child.named_child_count:
            found += _substitutions(child)
    return found


def _variable(node: "Node", name_field: str) -> dict[str, list[str]]:
    """Return {name: values} for the variable that an assignment or a `for` loop sets."""
    values = node.children_by_field_name("value")
    if values and values[0].type == "array":
        values = values[0].named_children
    return {_text(name): [_word(value) for value in values] for name in node.children_by_field_name(name_field)}


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _word(node: "Node") -> str:
    """Return the node's text as the program receives it, without quotes and escapes. Variables are not filled in."""
    type = node.type
    if type in ("command_name", "concatenation"):
        return "".join(map(_word, node.children))
    text = _text(node)
    if type == "string":
        return ESCAPE_IN_STRING.sub(r"\1", text[1:-1]) if "\\" in text else text[1:-1]
    if type == "raw_string":
        return text[1:-1]
    if type == "ansi_c_string":
        return text[2:-1].replace("\\n", "\n")
    return ESCAPE_IN_WORD.sub(r"\1", text) if "\\" in text else text
