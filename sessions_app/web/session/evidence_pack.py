"""An evidence pack: one event as Markdown, with enough detail for someone else to check it."""

from collections.abc import Iterator
from typing import NamedTuple

from django.utils.translation import gettext as _

from sessions_app.formatting import numbers
from sessions_app.formatting.audit import verification_labels
from sessions_app.formatting.fences import code_block
from sessions_app.formatting.findings import finding_title, objection_text, run_text
from sessions_app.formatting.labels import kinds
from sessions_app.formatting.markup import first_line
from sessions_app.models import Claim, Event, ToolCall
from sessions_app.queries.event_details import inspect_audit_row
from sessions_app.queries.events import text_of
from sessions_app.queries.evidence import claims_by_reply, runs_by_call
from sessions_app.queries.findings import risks_by_event
from sessions_app.queries.inspection import Inspection

MAX_SECTION_CHARACTERS = 20_000


class PackSection(NamedTuple):
    title: str
    text: str


def evidence_pack(inspection: Inspection, url: str) -> str:
    """Each section is a code block, so that text from the log cannot act as Markdown."""
    sections = [_facts_section(inspection, url)]
    if inspection.call and inspection.call_event:
        sections += _call_sections(inspection, inspection.call, inspection.call_event)
    else:
        sections += _message_sections(inspection)
    return "\n".join(f"## {title}\n\n{code_block(_shorten(text))}\n" for title, text in sections)


def _facts_section(inspection: Inspection, url: str) -> PackSection:
    session = inspection.session
    call = inspection.call
    events = (inspection.call_event, inspection.event, inspection.result)
    line_numbers = sorted({event.line for event in events if event})
    facts = {
        _("Session"): f"{first_line(str(session))} ({session.source} {session.key})",
        _("Turn"): inspection.turn.number if inspection.turn else None,
        _("In the log"): f"{session.path}:{','.join(map(str, line_numbers))}",
        _("Link"): url,
    }
    if call:
        facts |= {_("Tool"): call.name, _("Status"): call.status, _("Exit code"): call.exit_code}
    lines = [f"{name}: {value}" for name, value in facts.items() if value is not None]
    return PackSection(_("Evidence"), "\n".join(lines))


def _call_sections(inspection: Inspection, call: ToolCall, call_event: Event) -> Iterator[PackSection]:
    id_range = (call.pk, call.pk)
    for run in runs_by_call(id_range).get(call.pk, ()):
        yield PackSection(_("Verification"), run_text(run))
    for risk in risks_by_event(id_range).get(call.pk, ()):
        yield PackSection(_("Risks"), f"{finding_title(risk)}\n{risk.detail}")
    for approval in inspection.approvals:
        yield PackSection(_("Approval"), f"{approval.outcome}: {approval.reason}")
    yield PackSection(_("Input"), text_of(call_event))
    for diff in _diffs(inspection):
        yield PackSection(_("File change"), diff)
    yield PackSection(_("Output"), text_of(inspection.result) if inspection.result else _("not recorded"))


def _message_sections(inspection: Inspection) -> Iterator[PackSection]:
    event = inspection.event
    turn_prompt = inspection.turn.prompt if inspection.turn else ""
    yield PackSection(kinds()[event.kind], inspection.text or turn_prompt)
    yield from _claim_sections(claims_by_reply((event.pk, event.pk)).get(event.pk, []))


def _claim_sections(claims: list[Claim]) -> Iterator[PackSection]:
    """Each claim, then the runs that the claims were judged by, then the edits that came after those runs."""
    for claim in claims:
        title = _("Unsupported claim") if claim.objection else _("Claim")
        yield PackSection(title, f"{claim.text}\n{verification_labels()[claim.state]}. {objection_text(claim)}")
    for run in dict.fromkeys(claim.run for claim in claims if claim.run):
        inspection = inspect_audit_row(run)
        yield PackSection(_("Run"), f"{_log_position(inspection)}\n{run_text(run)}")
        yield PackSection(_("Output"), inspection.text)
    for edit in dict.fromkeys(claim.edit for claim in claims if claim.edit):
        inspection = inspect_audit_row(edit)
        # An edit by a shell command has no diff, so the command is shown.
        command = inspection.call.subject if inspection.call else ""
        details = "\n".join(_diffs(inspection)) or command
        yield PackSection(_("Edit after the run"), f"{_log_position(inspection)}\n{details}")


def _diffs(inspection: Inspection) -> list[str]:
    return [f"{change.path}\n{text_of(diff_event)}" for change, diff_event in inspection.changes]


def _log_position(inspection: Inspection) -> str:
    return f"{inspection.session.path}:{inspection.event.line}"


def _shorten(text: str) -> str:
    """Cut the middle out of a text that is too long for a section."""
    extra = len(text) - MAX_SECTION_CHARACTERS
    if extra > 0:
        half = MAX_SECTION_CHARACTERS // 2
        note = _("%(count)s more characters") % {"count": numbers.count(extra)}
        text = f"{text[:half]}\n[… {note} …]\n{text[-half:]}"
    return text.rstrip()
