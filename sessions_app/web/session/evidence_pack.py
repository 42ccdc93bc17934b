"""Evidence packs."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from sessions_app.formatting import numbers
from sessions_app.formatting.audit import states
from sessions_app.formatting.fences import fenced
from sessions_app.formatting.findings import finding_title, objection_text, run_text
from sessions_app.formatting.labels import kinds
from sessions_app.formatting.markup import first_line
from sessions_app.models import AuditRow, Claim
from sessions_app.queries.events import text_of
from sessions_app.queries.evidence import claims_by_reply, runs_by_call
from sessions_app.queries.findings import risks_by_event
from sessions_app.queries.inspection import Inspection

MOST_PACKED = 20_000


def evidence_pack(seen: Inspection, url: str) -> str:
    """Markdown that lets someone else check one node. Whatever comes from the log is fenced."""
    session, event, call = seen.session, seen.event, seen.call
    lines = sorted({part.line for part in (seen.call_event, event, seen.result) if part})
    facts = {
        _("Session"): f"{first_line(str(session))} ({session.source} {session.key})",
        _("Turn"): seen.turn.number if seen.turn else None,
        _("In the log"): f"{session.path}:{','.join(map(str, lines))}",
        _("Link"): url,
    }
    sections = []
    if call and seen.call_event:
        facts |= {_("Tool"): call.name, _("Status"): call.status, _("Exit code"): call.exit_code}
        span = (call.pk, call.pk)
        sections += [(_("Verification"), run_text(run)) for run in runs_by_call(span).get(call.pk, ())]
        risks = risks_by_event(span).get(call.pk, ())
        sections += [(_("Risks"), f"{finding_title(risk)}\n{risk.detail}") for risk in risks]
        sections += [(_("Approval"), f"{approval.outcome}: {approval.reason}") for approval in seen.approvals]
        sections.append((_("Input"), text_of(seen.call_event)))
        sections += [(_("File change"), f"{change.path}\n{text_of(diff)}") for change, diff in seen.changes]
        sections.append((_("Output"), text_of(seen.result) if seen.result else _("not recorded")))
    else:
        sections.append((kinds()[event.kind], seen.text or (seen.turn.prompt if seen.turn else "")))
        sections += _claim_sections(claims_by_reply((event.pk, event.pk)).get(event.pk, []))
    head = "\n".join(f"{name}: {value}" for name, value in facts.items() if value is not None)
    return "\n".join(f"## {title}\n\n{fenced(_abridged(text))}\n" for title, text in [(_("Evidence"), head), *sections])


def _claim_sections(claims: list[Claim]) -> Iterator[tuple[str, str]]:
    """Each claim, then the runs that they were judged by and the edits that came after those."""
    for claim in claims:
        title = _("Unsupported claim") if claim.objection else _("Claim")
        yield title, f"{claim.text}\n{states()[claim.state]}. {objection_text(claim)}"
    for run in dict.fromkeys(claim.run for claim in claims if claim.run):
        yield _("Run"), f"{_line_of(run)}\n{run_text(run)}"
        yield _("Output"), text_of(run.event)
    for edit in dict.fromkeys(claim.edit for claim in claims if claim.edit):
        seen = Inspection(edit.session, edit.event)
        diffs = [f"{change.path}\n{text_of(diff)}" for change, diff in seen.changes]
        yield _("Edit after the run"), "\n".join([_line_of(edit), *(diffs or [seen.call.subject if seen.call else ""])])


def _line_of(row: AuditRow) -> str:
    return f"{row.session.path}:{row.event.line}"


def _abridged(text: str) -> str:
    if len(text) > MOST_PACKED:
        gap = _("%(count)s more characters") % {"count": numbers.count(len(text) - MOST_PACKED)}
        text = f"{text[: MOST_PACKED // 2]}\n[… {gap} …]\n{text[-MOST_PACKED // 2 :]}"
    return text.rstrip()
