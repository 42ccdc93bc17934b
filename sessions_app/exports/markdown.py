"""The Markdown export: the Summary, then the whole conversation with no text cut.

A block is a heading, a paragraph or a list.
"""

from collections.abc import Iterable, Iterator

from django.utils.translation import gettext as _

from sessions_app.exports.markdown_escaping import escape_inline, quote_message
from sessions_app.exports.markdown_summary import summary_blocks
from sessions_app.exports.wording import masking_note, origin_note
from sessions_app.formatting import labels, numbers, times
from sessions_app.formatting.calls import argument_fields
from sessions_app.formatting.fences import code_block
from sessions_app.formatting.money import cost_text
from sessions_app.lib.json_values import parse_or_none
from sessions_app.lib.paths import relative_to
from sessions_app.models import Session, ToolCall
from sessions_app.queries.costs import total_cost
from sessions_app.queries.events import texts_by_id
from sessions_app.queries.export_rows import iter_event_batches, result_ids_of_calls
from sessions_app.queries.notices import notice_text, notices_of
from sessions_app.queries.sessions import call_status, status_of
from sessions_app.queries.story import HIDDEN_KINDS, StoryRow, load_story_rows
from sessions_app.transcript import CallStatus, Kind, ToolKind

MESSAGE_KINDS = (Kind.PROMPT, Kind.REPLY, Kind.REASONING, Kind.REPORT, Kind.DRAFT, Kind.COMPACTION)
# Unlike the Story view, the export shows diffs, and results that belong to no call.
SKIPPED_KINDS = set(HIDDEN_KINDS) - {Kind.RESULT, Kind.CHANGE}
MAX_LISTED_ARGUMENT_LENGTH = 120  # a longer argument gets a code block


def write(session: Session, masked_count: int | None) -> Iterator[str]:
    yield _join_blocks(_header_blocks(session, masked_count))
    yield _join_blocks(summary_blocks(session))
    # These sets last across batches, because a result or a change may be in a later batch than its call.
    shown_result_ids: set[int | None] = set()
    failed_call_ids: set[int | None] = set()
    for events in iter_event_batches(session, SKIPPED_KINDS):
        shown_result_ids.update(result_ids_of_calls(events))
        rows = load_story_rows(session, [event for event in events if event.pk not in shown_result_ids])
        calls = [row.call for row in rows if row.call]
        failed_call_ids.update(call.pk for call in calls if call.failed)
        call_texts = texts_by_id(event_id for call in calls for event_id in (call.pk, call.result_id))
        for row in rows:
            if row.call:
                yield _join_blocks(_call_blocks(session, row, row.call, call_texts))
            else:
                yield _join_blocks(_event_blocks(session, row, call_failed=row.event.call_id in failed_call_ids))


def _join_blocks(blocks: Iterable[str]) -> str:
    return "".join(f"{block}\n\n" for block in blocks)


def _header_blocks(session: Session, masked_count: int | None) -> Iterator[str]:
    yield f"# {escape_inline(session.shown_title or _('Untitled session'))}"
    facts = {
        _("Session"): session.key,
        _("Agent"): labels.agent_names()[session.source],
        _("Model"): session.model,
        _("Project"): session.cwd,
        **({_("Branch"): session.branch} if session.branch else {}),
        _("Status"): labels.statuses()[status_of(session)],
        _("Started"): times.stamp(session.started_at),
        _("Active time"): times.duration(session.active_ms),
        _("Tokens"): numbers.count(session.tokens),
        _("Cost"): cost_text(total_cost(session)),
    }
    yield "\n".join(f"- **{name}:** {escape_inline(value or _('not recorded'))}" for name, value in facts.items())
    yield f"{masking_note(masked_count)} {origin_note()}"
    for notice in notices_of(session):
        yield f"**{_('Damage')}:** {escape_inline(notice['message'])}"


def _call_blocks(session: Session, row: StoryRow, call: ToolCall, call_texts: dict[int | None, str]) -> Iterator[str]:
    if call.status == CallStatus.NONZERO:
        status = _("exit %(code)s") % {"code": call.exit_code}
    else:
        status = labels.call_statuses()[call_status(session, call)]
    yield _heading(4 if call.parent_id else 3, row, call.name, status, times.duration(call.duration_ms))
    yield from _argument_blocks(call, call_texts[call.pk])
    if output := call_texts.get(call.result_id):
        yield f"{_('Output')}:\n\n{code_block(output)}"
    for child in row.subagents:
        yield f"{_('Subagent')}: {escape_inline(str(child))} ({escape_inline(child.key)})"


def _argument_blocks(call: ToolCall, arguments_json: str) -> Iterator[str]:
    """A code block for the command and for each long argument, then one list of the short arguments."""
    list_items = []
    for name, value in argument_fields(parse_or_none(arguments_json)):
        is_command = call.kind == ToolKind.SHELL and value == call.subject
        is_short = len(value) <= MAX_LISTED_ARGUMENT_LENGTH and "\n" not in value
        if name and is_short and not is_command:
            list_items.append(f"- {escape_inline(name)}: {escape_inline(value)}")
        else:
            language = "sh" if is_command else "text"
            yield f"{escape_inline(name or _('Input'))}:\n\n{code_block(value, language)}"
    if list_items:
        yield "\n".join(list_items)


def _event_blocks(session: Session, row: StoryRow, *, call_failed: bool) -> Iterator[str]:
    """The blocks of any event that is not a call. `call_failed` is about the call that the event belongs to."""
    event = row.event
    kind_name = labels.kinds()[event.kind]
    if event.kind == Kind.TURN and row.turn:
        title = _("Turn %(number)s") % {"number": row.turn.number}
        yield _heading(2, row, title, times.stamp(row.turn.started_at), times.duration(row.turn.active_ms))
    elif event.kind == Kind.TURN_END:
        yield _heading(3, row, kind_name, labels.statuses().get(event.label, event.label))
    elif event.kind == Kind.CHANGE:
        yield from _change_blocks(session, row, call_failed=call_failed)
    elif event.kind == Kind.NOTICE:
        message = notice_text({"code": event.label, "line": event.line, "detail": row.text})
        yield f"**{kind_name}:** {escape_inline(message)}"
    elif row.todos:
        yield _heading(3, row, kind_name)
        yield "\n".join(map(_todo_line, row.todos.items))
    elif row.approval:
        outcome = labels.outcomes()[row.approval.outcome]
        yield _heading(4, row, kind_name, event.label, outcome, times.duration(row.approval.wait_ms))
        yield quote_message(row.text or _("not recorded"))
    else:
        yield from _text_blocks(row)
    if event.detail and event.detail.get("images"):
        yield f"*{_('Pictures are left out.')}*"


def _change_blocks(session: Session, row: StoryRow, *, call_failed: bool) -> Iterator[str]:
    detail = row.event.detail or {}
    old_and_new_path = (detail.get("from"), row.event.label)
    paths = " → ".join(relative_to(path, session.cwd) for path in old_and_new_path if path)
    operation = labels.operations().get(detail.get("operation", ""), "")
    yield _heading(4, row, labels.kinds()[Kind.CHANGE], paths, operation, _("not applied") if call_failed else "")
    if row.text:
        yield code_block(row.text, "diff")


def _text_blocks(row: StoryRow) -> Iterator[str]:
    event = row.event
    detail = event.detail or {}
    cut_note = _("Cut short") if "cut_short" in detail else ""
    yield _heading(3, row, labels.kinds()[event.kind], event.label, times.clock(event.time), cut_note)
    text = _("Encrypted reasoning") if detail.get("encrypted") else row.text
    if text:
        yield quote_message(text) if event.kind in MESSAGE_KINDS else code_block(text)


def _todo_line(item: dict[str, str]) -> str:
    status = item["status"]
    checkbox = "[x]" if status == "completed" else "[ ]"
    line = f"- {checkbox} {escape_inline(item['content'])}"
    if status in ("pending", "completed"):
        return line
    return f"{line} ({escape_inline(labels.todo_statuses().get(status, status))})"


def _heading(level: int, row: StoryRow, *parts: str) -> str:
    """A heading made of the parts that are not empty. It also says if the row was taken back or inherited."""
    marks = [_("Taken back") if row.undone else "", _("Inherited") if row.inherited else ""]
    text = " · ".join(escape_inline(part) for part in (*parts, *marks) if part)
    return f"{'#' * level} {text}"
