"""The commands that a shell script really runs, as opposed to the words that it merely holds."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from sessions_app.analysis.shell.launchers import inner_script, launched

if TYPE_CHECKING:
    from tree_sitter import Language, Node

LONGEST_SCRIPT = 200_000
SEQUENCES = {"program", "subshell", "compound_statement"}
NEVER_RUN = {"function_definition", "comment", "heredoc_body", "raw_string"}
WRITING = {">", ">>", "&>", "&>>", ">|"}
POWERSHELL = re.compile(r"\$env:|\$LASTEXITCODE|(?:^|;)\s*& |\b[A-Z][a-z]+-[A-Z][a-z]|(?:^|[\s\"'])(?:\.|[A-Z]:)\\\w")
# What PowerShell spells differently from the grammar that parses it here.
RESPELLED = [
    (re.compile(r"`\r?\n"), " "),
    (re.compile(r"\\"), "/"),
    (re.compile(r"[;\n]\s*if \(\$LASTEXITCODE(?: -ne 0)?\) \{ ?exit [^}]{1,30}\}", re.I), " || exit 1"),
    (re.compile(r"\$(?:env:)?(\w+) *= *", re.I), r"\1="),
    (re.compile(r"(^|[;\n]|&&) *& "), r"\1 "),
]
PASSES_EXIT_ON = re.compile(r"[;\n] *exit \$(?:\?|LASTEXITCODE)\s*$")


class Command(NamedTuple):
    words: tuple[str, ...]  # without launchers such as `sudo`, and with the program's bare name first
    decisive: bool  # the script cannot succeed unless this does
    filters: bool = False  # it reads from a pipe
    outputs: tuple[str, ...] = ()  # the files that it is redirected to

    @property
    def program(self) -> str:
        return self.words[0] if self.words else ""

    @property
    def line(self) -> str:
        return " ".join(self.words)


@lru_cache(maxsize=512)
def commands(script: str) -> tuple[Command, ...]:
    walk = _Walk()
    try:
        walk.script(script[:LONGEST_SCRIPT], decisive=True)
    except RecursionError:
        return tuple(command._replace(decisive=False) for command in walk.found)
    return tuple(walk.found)


@cache
def _grammar() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


class _Walk:
    def __init__(self) -> None:
        self.found: list[Command] = []
        self.stops_on_error = self.pipes_fail = False

    def script(self, text: str, decisive: bool) -> None:
        from tree_sitter import Parser

        if "<<" not in text and POWERSHELL.search(text):
            for pattern, spelling in RESPELLED:
                text = pattern.sub(spelling, text)
        tree = Parser(_grammar()).parse(PASSES_EXIT_ON.sub("", text).encode(errors="replace"))
        self.visit(tree.root_node, decisive)

    def visit(self, node: "Node", decisive: bool, filters: bool = False) -> None:
        if node.type in NEVER_RUN or not node.named_child_count:
            return
        parts = [child for child in node.named_children if child.type != "comment"]
        if node.type == "command":
            self.command(node, decisive, filters)
        elif node.type == "redirected_statement":
            self.redirected(node, decisive, filters)
        elif node.type in SEQUENCES:
            for part in parts:
                waited_for = not (part.next_sibling and part.next_sibling.type == "&")
                self.visit(part, decisive and waited_for and (part is parts[-1] or self.stops_on_error))
        elif node.type == "pipeline":
            for part in parts:
                self.visit(part, decisive and (part is parts[-1] or self.pipes_fail), filters or part is not parts[0])
        elif node.type == "list" and len(parts) == 2:
            both = any(child.type == "&&" for child in node.children)
            gives_up = bool(re.search(r"\bexit(?: [1-9$]|$)|^false$", _text(parts[1])))
            self.visit(parts[0], decisive and (both or gives_up), filters)
            self.visit(parts[1], decisive and both)
        else:
            for part in parts:
                self.visit(part, decisive=False)

    def command(self, node: "Node", decisive: bool, filters: bool) -> None:
        for part in node.named_children:
            self.visit(part, decisive=False)  # for $(substitutions)
        spoken = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        words = launched([_word(part) for part in spoken])
        if script := inner_script(words):
            self.script(script, decisive)
        elif words:
            if words[0] == "set":
                self.stops_on_error |= any(re.fullmatch(r"-[a-z]*e[a-z]*|errexit", word) for word in words)
                self.stops_on_error &= "+e" not in words
                self.pipes_fail |= "pipefail" in words
            self.found.append(Command(tuple(words), decisive, filters))

    def redirected(self, node: "Node", decisive: bool, filters: bool) -> None:
        before, redirects = len(self.found), node.children_by_field_name("redirect")
        if body := node.child_by_field_name("body"):
            self.visit(body, decisive, filters)
        if len(self.found) == before:
            self.found.append(Command((), decisive))
        # The grammar puts the rest of a here-document's first line inside it.
        rest = [part for heredoc in redirects if heredoc.type == "heredoc_redirect" for part in heredoc.named_children]
        outputs = [
            _word(target)
            for redirect in (*redirects, *rest)
            if any(sign.type in WRITING for sign in redirect.children)
            and (target := redirect.child_by_field_name("destination"))
        ]
        self.found[-1] = self.found[-1]._replace(outputs=(*self.found[-1].outputs, *outputs))
        for part in rest:
            self.visit(part, decisive)


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _word(node: "Node") -> str:
    if node.type in ("command_name", "concatenation"):
        return "".join(map(_word, node.children))
    if node.type == "string":
        return re.sub(r'\\(["$`\\])', r"\1", _text(node)[1:-1])
    return _text(node)[1:-1] if node.type == "raw_string" else _text(node)
