"""Tool calls in words."""

import json
from typing import Any, NamedTuple

from sessions_app.analysis.paths import relative_to
from sessions_app.display import labels
from sessions_app.display.markup import first_line
from sessions_app.models import ToolCall
from sessions_app.sources.values import parse_or_none
from sessions_app.transcript import CallStatus, ToolKind

ON_FILES = (ToolKind.READ, ToolKind.EDIT, ToolKind.WRITE)


class Sentence(NamedTuple):
    verb: str
    subject: str


def sentence(call: ToolCall, cwd: str) -> Sentence:
    ran = call.status in (CallStatus.OK, CallStatus.NONZERO) or (
        call.kind == ToolKind.SHELL and call.status == CallStatus.ERROR
    )
    verb = (labels.verbs() if ran else labels.attempts())[call.kind]
    if call.kind in ON_FILES and call.subject:
        return Sentence(verb, first_line(", ".join(relative_to(path, cwd) for path in call.subject.split("\n")[:8])))
    subject = first_line(call.subject) + " …" * ("\n" in call.subject.strip())
    if call.kind == ToolKind.OTHER:
        return Sentence(verb, f"{call.name} {subject}".strip())
    return Sentence(verb, subject or ("" if call.kind == ToolKind.TODO else call.name))


def argument_fields(arguments: Any) -> list[tuple[str, str]]:
    """Each argument with its value, strings as they are and the rest as JSON."""
    named = arguments.items() if isinstance(arguments, dict) else [("", arguments)] if arguments is not None else []
    return [(name, value if isinstance(value, str) else pretty(value)) for name, value in named]


def readable_json(line: bytes) -> str:
    """Indented, unless it is no JSON or too large to be worth it."""
    record = parse_or_none(line) if len(line) < 1 << 21 else None
    return line[: 1 << 16].decode("utf-8", "replace") if record is None else pretty(record)


def pretty(value: Any) -> str:
    try:
        return json.dumps(value, indent=2, ensure_ascii=False)
    except RecursionError:
        return "…"
