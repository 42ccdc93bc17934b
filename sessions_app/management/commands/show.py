from argparse import ArgumentParser
from collections.abc import Iterator
from textwrap import indent
from typing import Any

from sessions_app.agents import SOURCES
from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.db.rules import load_rulebook
from sessions_app.formatting import calls, labels, numbers, times
from sessions_app.formatting.findings import finding_text
from sessions_app.lib.escapes import printable
from sessions_app.management.arguments import valid_text
from sessions_app.management.reading import ReadingCommand, local_time, one_line
from sessions_app.models import ToolCall
from sessions_app.queries.conversation import list_conversation
from sessions_app.queries.findings import problems
from sessions_app.queries.paging import MAX_PAGE_SIZE
from sessions_app.queries.problems import minor_failures
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.sessions import call_status, find_session
from sessions_app.queries.story import MESSAGE_KINDS, StoryRow
from sessions_app.serializers.sessions import SessionOut, sessions_out
from sessions_app.transcript import CallStatus

NOT_RECORDED = "not recorded"
LABEL_WIDTH = 10

PROBLEM_LABELS: dict[str, str] = {
    FindingKind.ERROR: "error",
    FindingKind.UNSUPPORTED_CLAIM: "claim",
    FindingKind.FAILED_CHECK: "failing",
    FindingKind.PENDING_APPROVAL: "pending",
    FindingKind.RISK: "risk",
    FindingKind.OPEN_FAILURE: "risk",
}


class Command(ReadingCommand):
    help = "Show a session: what was asked, how it ended, what it took and what went wrong."
    examples = ("show 01a2d5af", "show 01a2d5af --story", "show 01a2d5af --json")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", type=valid_text, metavar="ID", help="the session's id, or a unique prefix")
        parser.add_argument("--source", choices=list(SOURCES), help="decides between agents that share an id")
        parser.add_argument("--story", action="store_true", help="add the whole conversation, a line for each action")

    def load_data(self, **options: Any) -> SessionOut:
        self.session = find_session(options["id"], options["source"])
        self.rules = load_rulebook()
        return sessions_out([self.session])[0]

    def format_lines(self, data: SessionOut, **options: Any) -> Iterator[str]:
        yield self.bold(one_line(data["title"] or data["id"]))
        for label, value in _facts_by_label(data).items():
            if text := one_line(value):
                yield f"  {label:<{LABEL_WIDTH}}{self.colour_if_status(text)}"
        yield from self.section("Problems", "\n".join(self.problem_lines(data)))
        if options["story"]:
            yield from self.story_lines()
        else:
            yield from self.section("Request", self.session.first_prompt)
            yield from self.section("Last answer", data["final_text"] or "")

    def problem_lines(self, data: SessionOut) -> Iterator[str]:
        """Yield a line for each finding, then for each minor failure, then for each notice about the log."""
        scope = SessionRange(self.session)
        for finding in problems(scope):
            if finding.kind != FindingKind.DAMAGE:  # the notices below describe the damage
                yield self.problem_line(PROBLEM_LABELS[finding.kind], finding.call, finding_text(finding))
        minor = minor_failures(scope)
        for group in minor.groups:
            label = _failed_call_label(group.call) if group.call else group.kind
            text = f"{group.text} ({group.count} times)" if group.count > 1 else group.text
            yield self.problem_line(label, group.call, text)
        if minor.not_listed:
            yield f"and {minor.not_listed} more"
        for notice in data["notices"]:
            yield f"{'log':<{LABEL_WIDTH}}{one_line(notice['message'])}"

    def problem_line(self, label: str, call: ToolCall | None, text: str) -> str:
        action = self.describe_call(call) if call else ""
        description = one_line(_join_with_colon(action, text))
        return f"{label:<{LABEL_WIDTH}}{self.cut_to_fit(description, LABEL_WIDTH + 2)}"

    def section(self, heading: str, text: str) -> Iterator[str]:
        """Yield a heading with the text indented below it, or nothing if the text is empty."""
        if text:
            yield f"\n{self.bold(heading)}\n{indent(printable(text).strip(), '  ')}"

    def story_lines(self) -> Iterator[str]:
        """Yield the whole conversation: each message in full, and one line for each action."""
        for row in self.conversation_rows():
            if row.event.kind in MESSAGE_KINDS:
                heading = f"{labels.kinds()[row.event.kind]} {times.clock(row.event.time)}".strip()
                yield from self.section(f"{heading} (undone)" if row.undone else heading, row.text)
            else:
                action = self.describe_call_with_outcome(row.call) if row.call else _describe_event(row)
                yield f"  · {self.cut_to_fit(one_line(action), 4)}"

    def conversation_rows(self) -> Iterator[StoryRow]:
        cursor = None
        while True:
            page = list_conversation(self.session, cursor, MAX_PAGE_SIZE, actions=True)
            yield from page.items
            cursor = page.next_cursor
            if not cursor:
                return

    def describe_call(self, call: ToolCall) -> str:
        return " ".join(calls.sentence(call, self.session.cwd, self.rules))

    def describe_call_with_outcome(self, call: ToolCall) -> str:
        """Return a text such as "[exit 1] Ran pytest". A call that succeeded has no outcome before it."""
        status = call_status(self.session, call)
        if status == CallStatus.OK:
            return self.describe_call(call)
        outcome = f"exit {call.exit_code}" if call.exit_code else labels.call_statuses()[status].lower()
        return f"[{outcome}] {self.describe_call(call)}"


def _facts_by_label(data: SessionOut) -> dict[str, str | None]:
    """Return the facts that are printed below the title. An empty value is not printed."""
    ms_by_part: dict[str, Any] = dict(data["time_ms"])
    tokens_by_kind: dict[str, Any] = dict(data["usage"])
    durations = [f"{part} {times.duration(ms)}" for part, ms in ms_by_part.items() if ms]
    counts = [_named_count(name, count) for name, count in data["counts"].items() if count]
    tokens = [_named_count(kind, count) for kind, count in tokens_by_kind.items() if count is not None]
    return {
        "Id": data["id"],
        "Status": data["status"],
        "Agent": labels.agent_names()[data["source"]],
        "Machine": data["machine"],
        "Model": data["model"] or NOT_RECORDED,
        "Directory": data["cwd"],
        "Parent": f"{data['parent_id']} (this is its {data['relation']})" if data["parent_id"] else None,
        "Started": local_time(data["started_at"]) or NOT_RECORDED,
        "Time": ", ".join(durations) or NOT_RECORDED,
        "Counts": ", ".join(counts),
        "Tokens": ", ".join(tokens) or NOT_RECORDED,
        "Log": data["path"],
    }


def _named_count(name: str, count: Any) -> str:
    """Return a text such as "tool calls 1,200"."""
    return f"{name.replace('_', ' ')} {numbers.count(count)}"


def _failed_call_label(call: ToolCall) -> str:
    return "denied" if call.status == CallStatus.REJECTED else "failed"


def _describe_event(row: StoryRow) -> str:
    """Return an event's kind and the first line of its text, with the outcome if it is an approval."""
    label = labels.kinds()[row.event.kind]
    if row.approval:
        label += f" ({row.approval.outcome})"
    return _join_with_colon(label, row.text.strip().partition("\n")[0][:200])


def _join_with_colon(*parts: str) -> str:
    return ": ".join(part for part in parts if part)
