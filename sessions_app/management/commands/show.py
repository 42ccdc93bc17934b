from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from textwrap import indent
from typing import Any

from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.db.rules import load_rulebook
from sessions_app.formatting import calls, labels, numbers, summary_text, times
from sessions_app.formatting.git import work_lines
from sessions_app.formatting.money import cost_text
from sessions_app.formatting.prompt_words import answer_title, request_start
from sessions_app.formatting.turn_errors import failure_reason
from sessions_app.lib.escapes import printable
from sessions_app.management.arguments import SHARED_ID_HELP, add_source_argument, valid_text
from sessions_app.management.reading import ReadingCommand, local_time, one_line
from sessions_app.models import Session, ToolCall
from sessions_app.queries.conversation import list_conversation
from sessions_app.queries.costs import total_cost
from sessions_app.queries.events import text_of
from sessions_app.queries.evidence import load_check_states
from sessions_app.queries.files import changed_files
from sessions_app.queries.findings import problems
from sessions_app.queries.git import GitWork, load_git_work
from sessions_app.queries.paging import MAX_PAGE_SIZE
from sessions_app.queries.problems import minor_failures
from sessions_app.queries.prompt_rows import PromptRow, load_prompt_rows, prompt_spans
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.sessions import call_status, find_session
from sessions_app.queries.story import MESSAGE_KINDS, StoryRow
from sessions_app.queries.tokens import all_subagents
from sessions_app.serializers.sessions import SessionOut, sessions_out
from sessions_app.transcript import CallStatus

NOT_RECORDED = "not recorded"
LABEL_WIDTH = 10
INDENT = 2
MAX_MINOR_FAILURES = 10
MAX_FILES = 30
MAX_COMMITS = 30
MAX_PROMPTS = 30

PROBLEM_LABELS: dict[str, str] = {
    FindingKind.ERROR: "error",
    FindingKind.UNSUPPORTED_CLAIM: "claim",
    FindingKind.FAILED_CHECK: "failing",
    FindingKind.PENDING_APPROVAL: "pending",
    FindingKind.RISK: "risk",
    FindingKind.OPEN_FAILURE: "open",
}


class Command(ReadingCommand):
    help = "Show a session: its problems, test evidence, changed files, cost, and what came of each prompt."
    examples = ("show 01a2d5af", "show 01a2d5af --story", "show 01a2d5af --json")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", type=valid_text, metavar="ID", help="the session's id, or a unique prefix")
        add_source_argument(parser, SHARED_ID_HELP)
        parser.add_argument("--story", action="store_true", help="add the whole conversation, a line for each action")

    def load_data(self, **options: Any) -> SessionOut:
        self.session = find_session(options["id"], options["source"])
        self.rules = load_rulebook()
        return sessions_out([self.session])[0]

    def format_lines(self, data: SessionOut, **options: Any) -> Iterator[str]:
        yield self.bold(one_line(data["title"] or data["id"]))
        for label, value in _facts_by_label(self.session, data).items():
            if text := one_line(value):
                yield f"  {label:<{LABEL_WIDTH}}{self.colour_if_status(text)}"
        if data["resume_command"]:
            # `one_line` would join two spaces in a folder's name.
            yield f"  {'Resume':<{LABEL_WIDTH}}{data['resume_command']}"
        scope = SessionRange(self.session)
        yield from self.line_section("Problems", self.problem_lines(scope, data))
        yield from self.line_section("Along the way", self.minor_failure_lines(scope))
        checks = [summary_text.check_text(state) for state in load_check_states(scope)]
        yield from self.line_section("Test evidence", checks or ["No test, build, lint or type check was seen."])
        yield from self.line_section("Changed files", self.file_lines(scope))
        yield from self.line_section("Git", self.git_lines())
        yield from self.story_lines() if options["story"] else self.prompt_lines(scope)

    def problem_lines(self, scope: SessionRange, data: SessionOut) -> Iterator[str]:
        """Yield a line for each finding, then for each notice about the log."""
        findings = problems(scope)
        for finding in findings:
            if finding.kind != FindingKind.DAMAGE:  # the notices below describe the damage
                text = summary_text.problem_text(self.session, finding)
                yield _labelled(PROBLEM_LABELS[finding.kind], text)
        if self.session.problems > len(findings):
            yield f"and {self.session.problems - len(findings)} more"
        for notice in data["notices"]:
            yield _labelled("log", notice["message"])

    def minor_failure_lines(self, scope: SessionRange) -> Iterator[str]:
        """Yield a line for each group of failures that were put right, were declined or did no harm."""
        minor = minor_failures(scope, MAX_MINOR_FAILURES)
        for group in minor.groups:
            label = _failed_call_label(group.call) if group.call else group.kind
            action = self.describe_call(group.call) if group.call else ""
            text = _join_with_colon(action, group.text if group.call else failure_reason(group.text))
            yield _labelled(label, f"{text} ({group.count} times)" if group.count > 1 else text)
        if minor.not_listed:
            yield f"and {minor.not_listed} more, which --story shows"

    def file_lines(self, scope: SessionRange) -> Iterator[str]:
        files = changed_files(scope)
        for file in files[:MAX_FILES]:
            counts = f"{f'+{file.added}':>6} {f'-{file.removed}':<6}"
            path = one_line(file.path)
            yield f"{counts} {self.cut_path_to_fit(path, len(counts) + INDENT + 1)}"
        if len(files) > MAX_FILES:
            yield f"and {len(files) - MAX_FILES} more, which `dshviz export ID --format md` lists"

    def git_lines(self) -> Iterator[str]:
        work = load_git_work(self.session)
        yield from work_lines(GitWork(work.commits[-MAX_COMMITS:], work.pull_requests))
        if len(work.commits) > MAX_COMMITS:
            yield f"and {len(work.commits) - MAX_COMMITS} earlier, which `dshviz export ID --format md` lists"

    def prompt_lines(self, scope: SessionRange) -> Iterator[str]:
        """Yield what came of the latest prompts, or the whole request if there is only one. Then the last reply."""
        spans = prompt_spans(scope)
        rows = load_prompt_rows(scope, spans[-MAX_PROMPTS:])
        if not rows:
            return
        last = rows[-1]
        if len(rows) == 1:
            yield from self.section("Request", text_of(last.prompts[0]) if last.prompts else request_start(last))
        else:
            earlier = [f"{len(spans) - len(rows)} earlier prompts, which --story shows"] if spans[len(rows) :] else []
            yield from self.line_section("Prompts", [*earlier, *(line for row in rows for line in self.row_lines(row))])
        yield from self.section(answer_title(last), text_of(last.reply) if last.reply else "")

    def row_lines(self, row: PromptRow) -> Iterator[str]:
        yield f"{row.turn.number:>3}  {request_start(row)}"
        if answer := summary_text.answer_text(row):
            yield f"     > {one_line(answer)}"
        if facts := summary_text.row_facts(self.session, row):
            yield from self.wrap_to_fit(map(one_line, facts), INDENT, prefix="     ")

    def line_section(self, heading: str, lines: Iterable[str]) -> Iterator[str]:
        """Yield a heading with the lines below it, each cut to the terminal's width. Without lines, yield nothing."""
        fitted = [" " * INDENT + self.cut_to_fit(printable(line), INDENT) for line in lines]
        if fitted:
            yield "\n".join(["", self.bold(heading), *fitted])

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
        return calls.call_text(self.session, call, self.rules)

    def describe_call_with_outcome(self, call: ToolCall) -> str:
        return calls.with_outcome(self.describe_call(call), call_status(self.session, call), call.exit_code)


def _facts_by_label(session: Session, data: SessionOut) -> dict[str, str | None]:
    """Return the facts that are printed below the title. An empty value is not printed."""
    ms_by_part: dict[str, Any] = dict(data["time_ms"])
    tokens_by_kind: dict[str, Any] = dict(data["usage"])
    durations = [f"{part.replace('_', ' ')} {times.duration(ms)}" for part, ms in ms_by_part.items() if ms]
    counts = [_named_count(name, count) for name, count in data["counts"].items() if count]
    tokens = [_named_count(kind, count) for kind, count in tokens_by_kind.items() if count is not None]
    return {
        "Id": data["id"],
        "Status": data["status"],
        "Agent": labels.agent_names()[data["source"]],
        "Machine": data["machine"],
        "Model": data["model"] or NOT_RECORDED,
        "Directory": data["cwd"],
        "Branch": data["branch"],
        "Parent": f"{data['parent_id']} (this is its {data['relation']})" if data["parent_id"] else None,
        "Started": local_time(data["started_at"]) or NOT_RECORDED,
        "Time": ", ".join(durations) or NOT_RECORDED,
        "Counts": ", ".join(counts),
        "Tokens": ", ".join(tokens) or NOT_RECORDED,
        "Cost": _cost(session) or NOT_RECORDED,
        "Log": data["path"],
    }


def _cost(session: Session) -> str:
    own = cost_text(total_cost(session))
    subagents = all_subagents(session)
    return f"{own}, {cost_text(total_cost(session, *subagents))} with subagents" if own and subagents else own


def _labelled(label: str, text: str) -> str:
    return f"{label:<{LABEL_WIDTH}}{one_line(text)}"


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
