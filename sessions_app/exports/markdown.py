"""The whole conversation as Markdown, with nothing cut. Text from the log cannot leave its quote or its fence."""

import re
from collections.abc import Iterator

from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from sessions_app.exports.wording import masking_note, origin_note
from sessions_app.formatting import labels, numbers, times
from sessions_app.formatting.calls import argument_fields
from sessions_app.formatting.fences import fenced
from sessions_app.lib.escapes import printable
from sessions_app.lib.json_values import parse_or_none
from sessions_app.lib.paths import relative_to
from sessions_app.models import Session, ToolCall
from sessions_app.queries.events import texts
from sessions_app.queries.exports import all_events, batches
from sessions_app.queries.notices import notice_text, notices_of
from sessions_app.queries.sessions import call_status, status_of
from sessions_app.queries.story import UNTOLD, Row, rows_of
from sessions_app.transcript import CallStatus, Kind, ToolKind

PROSE = (Kind.PROMPT, Kind.REPLY, Kind.REASONING, Kind.REPORT, Kind.DRAFT, Kind.COMPACTION)
SILENT = set(UNTOLD) - {Kind.RESULT, Kind.CHANGE}
SPECIAL = re.compile(r"[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])")
PICTURE_OR_SCRIPT = re.compile(r"!\[|\][(:]\s{0,9}<?(?:javascript|vbscript|data):", re.IGNORECASE)
MOST_PARSED = 50_000
_parser = MarkdownIt("commonmark").enable("table")


def write(session: Session, masked: int | None) -> Iterator[str]:
    yield from (f"{block}\n\n" for block in _head(session, masked))
    # Results follow their calls, and a change has to know whether its call failed.
    told, failed = set[int | None](), set[int | None]()
    for events in batches(all_events(session).exclude(kind__in=SILENT)):
        told.update(ToolCall.objects.filter(pk__range=(events[0].pk, events[-1].pk)).values_list("result", flat=True))
        rows = rows_of(session, [event for event in events if event.pk not in told])
        failed.update(row.call.pk for row in rows if row.call and row.call.failed)
        bodies = texts(pk for row in rows if row.call for pk in (row.call.pk, row.call.result_id))
        for row in rows:
            blocks = _call(session, row, row.call, bodies) if row.call else _event(session, row, failed)
            yield "".join(f"{block}\n\n" for block in blocks)


def _head(session: Session, masked: int | None) -> Iterator[str]:
    yield f"# {_inline(session.shown_title or _('Untitled session'))}"
    facts = {
        _("Session"): session.key,
        _("Agent"): labels.sources()[session.source],
        _("Model"): session.model,
        _("Project"): session.cwd,
        _("Status"): labels.statuses()[status_of(session)],
        _("Started"): times.stamp(session.started_at),
        _("Active time"): times.duration(session.active_ms),
        _("Tokens"): numbers.count(session.tokens),
    }
    yield "\n".join(f"- **{name}:** {_inline(value or _('not recorded'))}" for name, value in facts.items())
    yield f"{masking_note(masked)} {origin_note()}"
    yield from (f"**{_('Damage')}:** {_inline(notice['message'])}" for notice in notices_of(session))


def _call(session: Session, row: Row, call: ToolCall, bodies: dict[int | None, str]) -> Iterator[str]:
    status = labels.call_statuses()[call_status(session, call)]
    if call.status == CallStatus.NONZERO:
        status = _("exit %(code)s") % {"code": call.exit_code}
    yield _heading("####" if call.parent_id else "###", row, call.name, status, times.duration(call.duration_ms))
    listed = []
    for name, value in argument_fields(parse_or_none(bodies[call.pk])):
        command = call.kind == ToolKind.SHELL and value == call.subject
        if name and not command and len(value) <= 120 and "\n" not in value:
            listed.append(f"- {_inline(name)}: {_inline(value)}")
        else:
            yield f"{_inline(name or _('Input'))}:\n\n{fenced(value, 'sh' if command else 'text')}"
    if listed:
        yield "\n".join(listed)
    if output := bodies.get(call.result_id):
        yield f"{_('Output')}:\n\n{fenced(output)}"
    for child in row.subagents:
        yield f"{_('Subagent')}: {_inline(str(child))} ({_inline(child.key)})"


def _event(session: Session, row: Row, failed: set[int | None]) -> Iterator[str]:
    event, name, detail = row.event, labels.kinds()[row.event.kind], row.event.detail or {}
    if event.kind == Kind.TURN and row.turn:
        title = _("Turn %(number)s") % {"number": row.turn.number}
        yield _heading("##", row, title, times.stamp(row.turn.started_at), times.duration(row.turn.active_ms))
    elif event.kind == Kind.TURN_END:
        yield _heading("###", row, name, labels.statuses().get(event.label, event.label))
    elif event.kind == Kind.CHANGE:
        applied = _("not applied") if event.call_id in failed else ""
        paths = " → ".join(relative_to(path, session.cwd) for path in (detail.get("from"), event.label) if path)
        yield _heading("####", row, name, paths, labels.operations().get(detail.get("operation", ""), ""), applied)
        if row.text:
            yield fenced(row.text, "diff")
    elif event.kind == Kind.NOTICE:
        yield f"**{name}:** {_inline(notice_text({'code': event.label, 'line': event.line, 'detail': row.text}))}"
    elif row.todos:
        yield _heading("###", row, name)
        yield "\n".join(map(_todo, row.todos.items))
    elif row.approval:
        outcome = labels.outcomes()[row.approval.outcome]
        yield _heading("####", row, name, event.label, outcome, times.duration(row.approval.wait_ms))
        yield _quoted(row.text or _("not recorded"))
    else:
        yield _heading("###", row, name, event.label, times.clock(event.time), _("Cut short") * ("cut_short" in detail))
        if text := _("Encrypted reasoning") if detail.get("encrypted") else row.text:
            yield _quoted(text) if event.kind in PROSE else fenced(text)
    if detail.get("images"):
        yield f"*{_('Pictures are left out.')}*"


def _todo(item: dict[str, str]) -> str:
    status = item["status"]
    note = "" if status in ("pending", "completed") else f" ({_inline(labels.todo_statuses().get(status, status))})"
    return f"- [{'x' if status == 'completed' else ' '}] {_inline(item['content'])}{note}"


def _heading(level: str, row: Row, *parts: str) -> str:
    marks = [_("Taken back") if row.undone else "", _("Inherited") if row.inherited else ""]
    return f"{level} {' · '.join(_inline(part) for part in (*parts, *marks) if part)}"


def _inline(text: str) -> str:
    return SPECIAL.sub(r"\\\g<0>", " ".join(printable(text).split()))


def _quoted(text: str) -> str:
    """Messages are Markdown already. One that a viewer would run, or fetch something for, is shown as its source."""
    quote = "\n".join(f"> {line}" if line else ">" for line in printable(text).strip("\n").split("\n"))
    return fenced(text) if PICTURE_OR_SCRIPT.search(quote) or _holds_html(quote) else quote


def _holds_html(source: str) -> bool:
    if "<" not in source:
        return False
    if len(source) > MOST_PARSED:
        return True
    tokens = (token for block in _parser.parse(source) for token in (block, *(block.children or ())))
    return any(token.type in ("html_block", "html_inline") for token in tokens)
