"""The shape of a script, which is the same for Bash, PowerShell and cmd."""

from dataclasses import dataclass, field
from enum import StrEnum


class Joint(StrEnum):
    """How a statement is tied to the one before it."""

    NEXT = ";"
    AND = "&&"
    OR = "||"
    PIPE = "|"


class Body(StrEnum):
    """What holds a list of statements."""

    GROUP = "group"  # ends as its last statement does
    SUBSHELL = "subshell"  # a group whose `cd` and variables end with it
    BRANCH = "branch"  # a loop, a condition or a script block, which may not run at all


@dataclass(slots=True)
class Statement:
    joint: Joint = Joint.NEXT
    words: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    stdin: str = ""  # a here-document or a here-string
    variables: dict[str, list[str]] = field(default_factory=dict)  # those that it sets; a loop's has many values
    substitutions: list[list["Statement"]] = field(default_factory=list)  # these run before it
    body: list["Statement"] = field(default_factory=list)
    body_type: Body = Body.BRANCH
    background: bool = False  # on the last statement before `&`


def split_at(statements: list[Statement], *joints: Joint) -> list[list[Statement]]:
    """Starts a new list at each statement that has one of these joints."""
    parts: list[list[Statement]] = []
    for statement in statements:
        if statement.joint in joints or not parts:
            parts.append([])
        parts[-1].append(statement)
    return parts
