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
from sessions_app.management.reading import COLOURS, ReadingCommand, local_time, one_line, typed
from sessions_app.models import ToolCall
from sessions_app.queries.conversation import list_conversation
from sessions_app.queries.findings import problems
from sessions_app.queries.paging import MOST_ITEMS
from sessions_app.queries.problems import minor_failures
from sessions_app.queries.scope import Scope
from sessions_app.queries.sessions import call_status, find_session
from sessions_app.queries.story import SPOKEN, Row
from sessions_app.serializers.sessions import SessionOut, sessions_out
from sessions_app.transcript import CallStatus

NOT_RECORDED = "not recorded"

PROBLEM_WORDS: dict[str, str] = {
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
        parser.add_argument("id", type=typed, metavar="ID", help="the session's id, or a unique prefix")
        parser.add_argument("--source", choices=list(SOURCES), help="decides between agents that share an id")
        parser.add_argument("--story", action="store_true", help="add the whole conversation, a line for each action")

    def answer(self, **options: Any) -> SessionOut:
        self.session = find_session(options["id"], options["source"])
        self.rules = load_rulebook()
        return sessions_out([self.session])[0]

    def tell(self, answer: SessionOut, **options: Any) -> Iterator[str]:
        yield self.paint(one_line(answer["title"] or answer["id"]))
        for name, value in self.facts(answer).items():
            if value := one_line(value):
                yield f"  {name:<10}{self.paint(value, COLOURS[value]) if value in COLOURS else value}"
        yield from self.section("Problems", "\n".join(self.troubles(answer)))
        if options["story"]:
            yield from self.story()
        else:
            yield from self.section("Request", self.session.first_prompt)
            yield from self.section("Last answer", answer["final_text"] or "")

    def facts(self, answer: SessionOut) -> dict[str, str | None]:
        counts = {name.replace("_", " "): count for name, count in answer["counts"].items() if count}
        spent: dict[str, Any] = dict(answer["time_ms"])
        used: dict[str, Any] = {name.replace("_", " "): count for name, count in answer["usage"].items()}
        return {
            "Id": answer["id"],
            "Status": answer["status"],
            "Agent": labels.sources()[answer["source"]],
            "Machine": answer["machine"],
            "Model": answer["model"] or NOT_RECORDED,
            "Directory": answer["cwd"],
            "Parent": answer["parent_id"] and f"{answer['parent_id']} (this is its {answer['relation']})",
            "Started": local_time(answer["started_at"]) or NOT_RECORDED,
            "Time": ", ".join(f"{name} {times.duration(ms)}" for name, ms in spent.items() if ms) or NOT_RECORDED,
            "Counts": ", ".join(f"{name} {count:,}" for name, count in counts.items()),
            "Tokens": ", ".join(f"{name} {numbers.count(n)}" for name, n in used.items() if n is not None)
            or NOT_RECORDED,
            "Log": answer["path"],
        }

    def troubles(self, answer: SessionOut) -> Iterator[str]:
        scope = Scope(self.session)
        for finding in problems(scope):
            if finding.kind != FindingKind.DAMAGE:
                yield self.trouble(PROBLEM_WORDS[finding.kind], finding.call, finding_text(finding))
        minor = minor_failures(scope)
        for group in minor.groups:
            declined = group.call and group.call.status == CallStatus.REJECTED
            word = "denied" if declined else "failed" if group.call else group.kind
            yield self.trouble(word, group.call, group.text + f" ({group.count} times)" * (group.count > 1))
        if minor.not_listed:
            yield f"and {minor.not_listed} more"
        yield from (f"{'log':<10}{one_line(notice['message'])}" for notice in answer["notices"])

    def trouble(self, word: str, call: ToolCall | None, text: str) -> str:
        action = " ".join(calls.sentence(call, self.session.cwd, self.rules)) if call else ""
        told = ": ".join(filter(None, (action, text)))
        return f"{word:<10}{self.fit(one_line(told), 12)}"

    def section(self, heading: str, text: str) -> Iterator[str]:
        if text:
            yield f"\n{self.paint(heading)}\n{indent(printable(text).strip(), '  ')}"

    def story(self) -> Iterator[str]:
        cursor = None
        while True:
            page = list_conversation(self.session, cursor, MOST_ITEMS, actions=True)
            for row in page.items:
                if row.event.kind in SPOKEN:
                    heading = f"{labels.kinds()[row.event.kind]} {times.clock(row.event.time)}"
                    yield from self.section(heading.strip() + " (undone)" * row.undone, row.text)
                else:
                    yield f"  · {self.fit(one_line(self.action(row)), 4)}"
            if not (cursor := page.next_cursor):
                return

    def action(self, row: Row) -> str:
        if call := row.call:
            status = call_status(self.session, call)
            outcome = f"exit {call.exit_code}" if call.exit_code else labels.call_statuses()[status].lower()
            return f"[{outcome}] " * (status != CallStatus.OK) + " ".join(
                calls.sentence(call, self.session.cwd, self.rules)
            )
        outcome = f" ({row.approval.outcome})" if row.approval else ""
        first_line = row.text.strip().partition("\n")[0][:200]
        return ": ".join(filter(None, (labels.kinds()[row.event.kind] + outcome, first_line)))
