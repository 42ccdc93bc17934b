"""Tool calls in words."""

import json
from typing import Any, NamedTuple

from django.utils.translation import gettext, ngettext

from sessions_app.analysis import outputs
from sessions_app.analysis.audit.commands import could_run_check
from sessions_app.analysis.audit.matching import describing_rule, filled, main_commands
from sessions_app.analysis.audit.rules import Rule, Rulebook, Sort
from sessions_app.db.rules import ORIGINALS
from sessions_app.formatting import labels
from sessions_app.formatting.markup import first_line
from sessions_app.lib.json_values import parse_or_none
from sessions_app.lib.paths import relative_to
from sessions_app.models import ToolCall
from sessions_app.queries.story import Fold
from sessions_app.transcript import ON_FILES, CallStatus, ToolKind

SEARCHERS = {"rg", "grep", "egrep", "ag", "findstr", "Select-String"}


class Sentence(NamedTuple):
    verb: str
    subject: str


def sentence(call: ToolCall, cwd: str, rules: Rulebook) -> Sentence:
    ran = call.status in (CallStatus.OK, CallStatus.NONZERO) or (
        call.kind == ToolKind.SHELL and call.status == CallStatus.ERROR
    )
    verb = (labels.verbs() if ran else labels.attempts())[call.kind]
    if call.status == CallStatus.OK and (described := describing_rule(rules, Sort.SUMMARY, call)):
        rule, found = described
        # `cat > file` is no reading.
        verb = filled(rule_text(rule), found) if rule.custom or not call.writes_files else verb
    if call.kind in ON_FILES and call.subject:
        return Sentence(verb, first_line(", ".join(relative_to(path, cwd) for path in call.subject.split("\n")[:8])))
    subject = first_line(call.subject) + " …" * ("\n" in call.subject.strip())
    if call.kind == ToolKind.OTHER:
        return Sentence(verb, f"{call.name} {subject}".strip())
    return Sentence(verb, subject or ("" if call.kind == ToolKind.TODO else call.name))


def rule_text(rule: Rule) -> str:
    return gettext(rule.text) if rule.key in ORIGINALS else rule.text


def run_title(run: Fold) -> str:
    assert run.rule
    if run.rule.text == ORIGINALS["fold-reads"].text:
        files = len({row.call.subject for row in run.rows if row.call})
        return ngettext("Read %(num)s file", "Read %(num)s files", files) % {"num": files}
    return rule_text(run.rule).replace("{count}", str(run.count))


def structure(call: ToolCall, output: str) -> dict[str, Any]:
    """What can be drawn from a call's output: a `tally` of tests, a Git `status` or search `hits`."""
    main = main_commands(call.subject) if call.kind == ToolKind.SHELL else []
    if any(map(could_run_check, main)):
        return {"tally": outputs.tally(output)}
    if call.kind == ToolKind.SEARCH or (main and all(command.program in SEARCHERS for command in main)):
        return {"hits": outputs.search_hits(output)}
    if len(main) == 1 and main[0].program == "git" and "status" in main[0].words[:4]:
        return {"status": outputs.git_status(output)}
    return {}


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
