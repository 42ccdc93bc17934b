"""Tells from a script's text which shell it was written for, since logs seldom say."""

import re
from collections.abc import Callable

from sessions_app.analysis.shell.bash import parse_bash
from sessions_app.analysis.shell.cmdlets import VERBS
from sessions_app.analysis.shell.statements import Statement
from sessions_app.analysis.shell.windows import parse_cmd, parse_powershell

Parse = Callable[[str], list[Statement]]

_COMMAND_START = r"(?:^|[;|({]|&&)[ \t]{0,40}"
_BASH = rf"<<|/dev/null|{_COMMAND_START}(?:then\s|do\s+[^\s{{]|export |\w+=)"
_POWERSHELL_COMMAND = "|".join((
    rf"(?:{VERBS})-[A-Za-z]",
    r"(?i:(?:get|set|new|remove|write|invoke|select|where|foreach|out)-[a-z]+(?![\w./-]))",
    r"\$\w+ ?=|(?<!\|)&[ '\"]",  # an assignment, or the call operator
    r"(?i:try ?\{|foreach ?\(|if ?\((?:\$|-not|!|Test-)|(?:gci|ri|sls|irm|iwr) )",
))  # fmt: skip
_POWERSHELL = "|".join((
    r"""@['"]\r?$""",  # a here-string
    r"(?i:\$(?:env:|LASTEXITCODE|null\b|true\b|false\b))",
    r" -(?:Recurse|Force|ErrorAction)\b|\[[\w.]{1,80}\]::",
    rf"{_COMMAND_START}(?:{_POWERSHELL_COMMAND})",
    r"\| ?(?:[%?] ?\{|iex\b|select -)",
))  # fmt: skip
_CMD = rf"{_COMMAND_START}(?i:@echo |if (?:not )?exist |cd /d |for /[dfrl] |(?:rd|rmdir|del) /[sqf]\b|set \"?\w+=)"
_NOT_INSIDE_WORD = r"(?!\B\w)"  # no sign starts there, and trying each of them at every letter is slow
SIGN = re.compile(
    rf"{_NOT_INSIDE_WORD}(?:(?P<bash>{_BASH})|(?P<powershell>{_POWERSHELL})|(?P<cmd>{_CMD})"
    r"|(?P<windows_path>(?<![^\s=])(?:\.{1,2}|[A-Za-z]:|[\w.-]{1,80})\\[\w.])"
    r"""|'[^']*+'?|"(?>[^"\\]|\\[\s\S])*+"?|(?<!\S)#.*)""",  # quoted text and comments show nothing
    re.M,
)
PARSERS: dict[str | None, Parse] = {"bash": parse_bash, "powershell": parse_powershell, "cmd": parse_cmd}


def parser_for(script: str) -> Parse:
    """Return the parser for Bash, PowerShell or cmd, by the first clear sign in the script.

    With no such sign it is Bash's, or PowerShell's if the script has a Windows path.
    """
    parse: Parse = parse_bash
    for sign in SIGN.finditer(script):
        if sign.lastgroup == "cmd" and ";" in script:
            return parse_powershell
        if sign.lastgroup in PARSERS:
            return PARSERS[sign.lastgroup]
        if sign.lastgroup == "windows_path":
            parse = parse_powershell
    return parse
