"""Reasons to look at a call again. Each is a fact about the log, found by a rule."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sessions_app.analysis.audit.kinds import Verification
from sessions_app.analysis.audit.matching import main_commands, main_lines, risky_commands, telling_line
from sessions_app.analysis.audit.rules import Rule, Sort
from sessions_app.analysis.paths import base_name
from sessions_app.models import Session, ToolCall
from sessions_app.queries.events import texts
from sessions_app.queries.rules import rulebook
from sessions_app.queries.sessions import PATIENCE_MS, call_status, status_of
from sessions_app.transcript import FAILURES, CallStatus, ToolKind

NOT_INSTALLED = 127


@dataclass
class Risk:
    rule: Rule
    call: ToolCall
    detail: str = ""
    count: int | None = None  # of characters or of failures


class Risks:
    """Finds those of some calls of one session."""

    def __init__(self, session: Session, calls: list[ToolCall]) -> None:
        self.session, self.calls, self.book = session, calls, rulebook()
        self._last_success: dict[tuple[tuple[str, object], ...], int] = {}

    def of(self, call: ToolCall) -> Iterator[Risk]:
        for rule, line in risky_commands(self.book, call):
            yield Risk(rule, call, line[:300])
        for rule in self._rules(Sort.LARGE, call) if call.output_size else ():
            if call.output_size >= (rule.threshold or 1):
                yield Risk(rule, call, count=call.output_size)
        if call.status == CallStatus.OK:
            yield from self._error_words(call)
        elif call.status in FAILURES:
            yield from self._repeats(call)
            yield from (Risk(rule, call, call.preview) for rule in self._unresolved(call))
        elif call_status(self.session, call) == CallStatus.NO_RESULT:
            yield from (Risk(rule, call) for rule in self._rules(Sort.NO_RESULT, call))

    def _rules(self, sort: Sort, call: ToolCall) -> list[Rule]:
        rules = self.book.for_tool(sort, call.kind, call.name)
        return [
            rule
            for rule in rules
            if not (rule.unless and any(self.book.excepts(rule, line) for line in main_lines(call)))
        ]

    @cached_property
    def _outputs(self) -> dict[int | None, str]:
        return texts(call.result_id for call in self.calls if self.book.for_tool(Sort.OUTPUT, call.kind, call.name))

    def _error_words(self, call: ToolCall) -> Iterator[Risk]:
        for rule in self._rules(Sort.OUTPUT, call):
            # Tests that pass often print the errors that they provoke.
            expected = call.verdict == Verification.PASSED and not rule.custom
            if not expected and (line := telling_line(self.book, rule, self._outputs.get(call.result_id, ""))):
                yield Risk(rule, call, line[:300])

    def _repeats(self, call: ToolCall) -> Iterator[Risk]:
        """Told once, at the last of the like failures in a turn."""
        alike = self._failures.get((call.turn_id, call.name, call.subject, call.preview), [])
        for rule in self._rules(Sort.REPEATED, call):
            if len(alike) >= (rule.threshold or 2) and alike[-1] == call.pk:
                yield Risk(rule, call, call.preview, len(alike))

    @cached_property
    def _failures(self) -> dict[tuple[object, ...], list[int]]:
        first, last = self.calls[0], self.calls[-1]
        span = first.turn_id or first.pk, max(last.pk, last.turn.last_id if last.turn else 0)
        failed = ToolCall.objects.filter(pk__range=span, status__in=FAILURES).order_by("pk")
        alike: dict[tuple[object, ...], list[int]] = {}
        for pk, *likeness in failed.values_list("pk", "turn", "name", "subject", "preview"):
            alike.setdefault(tuple(likeness), []).append(pk)
        return alike

    def _unresolved(self, call: ToolCall) -> list[Rule]:
        alike = self._failures.get((call.turn_id, call.name, call.subject, call.preview), [call.pk])
        # Without an exit code, a command was cancelled or never began.
        never_ran = call.kind == ToolKind.SHELL and call.exit_code in (None, NOT_INSTALLED) and not call.checks
        settled = never_ran or call.status == CallStatus.REJECTED
        if settled or alike[-1] != call.pk or status_of(self.session) in PATIENCE_MS:
            return []
        rules = self._rules(Sort.UNRESOLVED, call)
        return rules if rules and (cure := _cure(call)) and self._last(cure) < call.pk else []

    def _last(self, cure: dict[str, object]) -> int:
        key = tuple(cure.items())
        if key not in self._last_success:
            later = ToolCall.own(self.session).filter(pk__gt=self.calls[0].pk, status=CallStatus.OK, **cure)
            self._last_success[key] = later.values_list("pk", flat=True).last() or 0
        return self._last_success[key]


def _cure(call: ToolCall) -> dict[str, object]:
    """What a later success must be like to put a failure right. It is generous, to spare false alarms."""
    if call.checks:
        return {"checks__contains": call.checks.split()[0]}
    if call.kind in (ToolKind.EDIT, ToolKind.WRITE):
        return {"writes__gt": "", "subject__contains": base_name(call.subject.partition("\n")[0])[:200]}
    if call.kind != ToolKind.SHELL:
        return {"name": call.name}
    main = main_commands(call.subject)
    return {"kind": call.kind, "subject__contains": main[-1].program[:200]} if main else {}
