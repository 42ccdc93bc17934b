"""Reads PowerShell and cmd scripts into statements. Backslashes become slashes, so that paths have one form."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from sessions_app.analysis.shell.cmdlets import usual_spelling
from sessions_app.analysis.shell.statements import Body, Joint, Statement

_REDIRECT = r"(?P<redirect>[\d*]?>>?(?:&\d)?)"
POWERSHELL_TOKEN = re.compile(
    "|".join((
        r"(?P<space>[^\S\n]+|`\r?\n|<\#.*?(?:\#>|\Z)|(?<![^\s;])\#[^\n]*)",  # with comments and continued lines
        r"""@(?P<quote>['"])\r?\n(?P<here_string>.*?)(?:\r?\n(?P=quote)@|\Z)""",
        r"'(?P<literal>(?>[^']|'')*+)'?",
        r'"(?P<string>(?>[^"`]|`.|"")*+)"?',
        r"(?P<joint>&&|\|\||[|;\n])",
        _REDIRECT,
        r"(?P<open>[$@]?\(|@?\{)",
        r"(?P<close>[)}])",
        r"(?P<comma>,)",
        r"""(?P<text>(?>\$\{[^{}\n]*\}|`[^\r\n]|[^\s'"`|;&(){},>$@]|[$@](?![({'"]))++|.)""",
    )),
    re.S,
)  # fmt: skip
CMD_TOKEN = re.compile(
    "|".join((
        r"(?P<space>[^\S\n]+|\^\r?\n|(?<!\S)(?:@|(?i:rem) [^\n]*|::[^\n]*))",
        r'"(?P<string>[^"\n]*)"?',
        r"(?P<joint>&&|\|\||[|&\n])",
        _REDIRECT,
        r"(?P<open>\()",
        r"(?P<close>\))",
        r'(?P<text>(?>\^.|[^\s"|&()>])++|.)',
    )),
    re.S,
)  # fmt: skip
ESCAPE = re.compile(r'`(.)|"(")', re.S)
ESCAPED = {"n": "\n", "r": "", "t": "\t"}
JOINTS = {"&&": Joint.AND, "||": Joint.OR, "|": Joint.PIPE}
DEFINITIONS = {"function", "filter", "class", "param"}
KEYWORDS = {"if", "elseif", "else", "for", "foreach", "while", "do", "switch", "try", "catch", "finally", "trap"}
ASSIGNMENT = re.compile(r"(?:\[[\w.\[\]]+\])?\$(?:env:)?([\w:.]+) ?\+?=", re.I)
LOOP_VARIABLE = re.compile(r"\(\s*\$(\w+)\s+in\s", re.I)
AFTER_SUCCESS = re.compile(r"\(\s*(?:\$\?|\$LASTEXITCODE -eq 0)\s*\)", re.I)
AFTER_FAILURE = re.compile(r"\(\s*(?:(?:-not |!)\s*\$\?|\$LASTEXITCODE(?: -(?:ne|gt) 0)?)\s*\)", re.I)
# A statement that starts like this is a value, and no command.
EXPRESSION = re.compile(r"[$\[(@{!,-]|[\d.]+$")
PATH_CMDLETS = {"Join-Path", "Resolve-Path", "Get-Item"}
SAME_PATH = re.compile(r"\(|\[[\w.]+\]::GetFullPath\(", re.I)
MAX_BRACKET_TEXT = 2000


@dataclass(slots=True)
class Word:
    text: str = ""
    quoted: bool = False  # it starts with a quote
    substitutions: list[list[Statement]] = field(default_factory=list)
    block: list[Statement] | None = None


def parse_powershell(script: str) -> list[Statement]:
    return _Parser(script, is_cmd=False).sequence()


def parse_cmd(script: str) -> list[Statement]:
    return _Parser(script, is_cmd=True).sequence()


class _Parser:
    def __init__(self, script: str, is_cmd: bool) -> None:
        self.script = script.replace("\\", "/")
        self.is_cmd = is_cmd
        self.tokens = (CMD_TOKEN if is_cmd else POWERSHELL_TOKEN).finditer(self.script)
        self.position = 0

    def sequence(self) -> list[Statement]:
        """Reads up to the closing bracket, or to the end."""
        statements: list[Statement] = []
        joint = Joint.NEXT
        while True:
            words, outputs, end = self.words()
            if words:
                statement = _cmd_statement(words) if self.is_cmd else _powershell_statement(words)
                statement.outputs = outputs
                if joint != Joint.NEXT:
                    statement.joint = joint
                statements.append(statement)
                joint = Joint.NEXT
            if not end:
                return statements
            joint = JOINTS.get(end, joint)

    def words(self) -> tuple[list[Word], list[str], str]:
        """Read one statement. Return its words, the files that it writes, and the joint after it ("" at the end)."""
        words: list[Word] = []
        targets: list[Word] = []
        word: Word | None = None
        is_target, end = False, ""
        for token in self.tokens:
            self.position = token.end()
            kind = token.lastgroup
            if kind in ("joint", "close"):
                end = token[0] if kind == "joint" else ""
                break
            if kind in ("space", "comma", "redirect"):
                word = None
                is_target = is_target or (kind == "redirect" and "&" not in token[0])
                continue
            if word is None or token[0] == "{" or (token[0] == "(" and word.text.lower() in KEYWORDS):
                word = Word(quoted=kind in ("string", "literal", "here_string"))
                (targets if is_target else words).append(word)
                is_target = False
            self.extend(word, token)
            if word.block is not None or word.text == "&":
                word = None
        return words, [target.text for target in targets], end

    def extend(self, word: Word, token: re.Match[str]) -> None:
        """Add a token's text to the word. An opening bracket reads on to its closing bracket."""
        kind = token.lastgroup or ""
        text = token[kind]
        if kind == "open":
            inside = self.sequence()
            text = self.script[token.start() : min(self.position, token.start() + MAX_BRACKET_TEXT)]
            if token[0] == "{" or self.is_cmd:
                word.block = inside
            elif token[0] != "@{":
                word.substitutions.append(inside)
        elif kind == "literal":
            text = text.replace("''", "'")
        elif kind == "string" and not self.is_cmd:
            text = ESCAPE.sub(lambda escape: escape[2] or ESCAPED.get(escape[1], escape[1]), text)
        word.text += text


def _powershell_statement(words: list[Word]) -> Statement:
    first = "" if words[0].quoted else words[0].text.lower()
    if first in DEFINITIONS:
        return Statement()
    assignment = ASSIGNMENT.match(" ".join(word.text for word in words[:2])) if first else None
    if assignment:
        return _assignment(assignment[1], words)

    statement = Statement(
        substitutions=[inside for word in words for inside in word.substitutions],
        body=[inside for word in words for inside in word.block or ()],
    )
    texts = [word.text for word in words]
    if first in KEYWORDS and not (first == "foreach" and len(words) == 2):
        _read_condition(statement, words)
    elif first in ("&", ".") and len(words) > 1 and words[1].block is not None:
        statement.body_type = Body.GROUP
    elif first == "&":
        statement.words = texts[1:]
    elif words[0].quoted or EXPRESSION.match(first):
        # Values are printed, one on each line, and so reach the next command of a pipe.
        statement.stdin = "\n".join(texts) if all(word.quoted for word in words) else texts[0]
    else:
        statement.words = texts
    if statement.words[-1:] == ["&"]:
        statement.words.pop()
        statement.background = True
    statement.words[:1] = map(usual_spelling, statement.words[:1])
    return statement


def _assignment(name: str, words: list[Word]) -> Statement:
    """Return the statement for `$name = value`. The value is kept as a substitution, since it may run a command."""
    at = 0 if "=" in words[0].text else 1
    attached = words[at].text.partition("=")[2]
    value = words[at + 1 :]
    if attached:
        # The quotes of `$a='x'` are gone by now, so only a cmdlet's name is taken for a command.
        is_cmdlet = usual_spelling(attached)[:1].isupper() and "-" in attached and bool(value)
        value = [Word(attached, not is_cmdlet, words[at].substitutions), *value]
    if not value:
        return Statement(variables={name: []})
    source = _powershell_statement(value)
    if value[0].text.startswith("@("):
        values = _array_items(value[0].text)
    else:
        values = [word.text for word in value] if value[0].quoted else [_value_of(source)]
    return Statement(variables={name: values}, substitutions=[[source]])


def _value_of(statement: Statement) -> str:
    """Return the value that a statement gives if its text shows it, such as a joined path, or else `$(command)`."""
    if not statement.words:
        inside = statement.substitutions[0] if statement.substitutions else []
        return _value_of(inside[0]) if inside and SAME_PATH.match(statement.stdin) else statement.stdin
    if statement.words[0] in PATH_CMDLETS:
        before_error_action = takewhile(lambda word: word.lower() not in ("-erroraction", "-ea"), statement.words[1:])
        return "/".join(word for word in before_error_action if not word.startswith("-"))
    return f"$({' '.join(statement.words)})"


def _array_items(array: str) -> list[str]:
    items = (item.strip("@()'\" \t\r") for item in re.split(r"[,\n]", array))
    return [item for item in items if item]


def _read_condition(statement: Statement, words: list[Word]) -> None:
    """Set the statement's loop variable for `foreach`, or its joint for a test of the last exit code.

    Windows PowerShell has no `&&` and `||`, so scripts spell them as `if ($?) { ... }`.
    """
    condition = words[1].text if len(words) > 1 else ""
    loop = LOOP_VARIABLE.match(condition)
    if loop:
        statement.variables = {loop[1]: _array_items(condition[loop.end() : -1])}
    elif words[0].text.lower() == "if" and len(words) == 3:
        if AFTER_SUCCESS.fullmatch(condition):
            statement.joint, statement.body_type = Joint.AND, Body.GROUP
        elif AFTER_FAILURE.fullmatch(condition):
            statement.joint, statement.body_type = Joint.OR, Body.GROUP


def _cmd_statement(words: list[Word]) -> Statement:
    texts = [word.text for word in words]
    lower = [text.lower() for text in texts]
    if words[0].block is not None:
        return Statement(body=words[0].block, body_type=Body.GROUP)
    if lower[0] == "set" and "=" in texts[-1]:
        name, _, value = " ".join(texts[1:]).partition("=")
        return Statement(variables={name: [value]})
    if lower[0] == "for" and "do" in lower[4:-1]:
        at = lower.index("do", 4)
        name, _in, items = texts[at - 3 : at]
        return Statement(variables={name.lstrip("%"): items[1:-1].split()}, body=[_cmd_statement(words[at + 1 :])])
    if lower[0] == "if":
        at = 1 + sum(word in ("not", "/i") for word in lower[1:3])
        at += 2 if lower[at : at + 1] in (["exist"], ["defined"], ["errorlevel"]) else 1
        at += 2 if lower[at : at + 1] in (["=="], ["equ"], ["neq"], ["gtr"], ["geq"]) else 0
        return Statement(body=[_cmd_statement(words[at:])] if words[at:] else [])
    return Statement(words=[usual_spelling(texts[0]), *texts[1:]])
