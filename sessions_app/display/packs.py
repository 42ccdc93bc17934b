"""Evidence packs."""

from django.utils.translation import gettext as _

from sessions_app.display import numbers
from sessions_app.display.audit import risk_text, states
from sessions_app.display.fences import fenced
from sessions_app.display.labels import kinds
from sessions_app.display.markup import first_line
from sessions_app.queries.events import text_of
from sessions_app.queries.inspection import Inspection
from sessions_app.queries.risks import Risks
from sessions_app.queries.verification import CheckedClaim, checked_claims
from sessions_app.transcript import Kind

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
        facts[_("Verification")] = states().get(call.verdict)
        sections += [(_("Risks"), f"{risk_text(risk)}\n{risk.detail}") for risk in Risks(session, [call]).of(call)]
        sections += [(_("Approval"), f"{approval.outcome}: {approval.reason}") for approval in seen.approvals]
        sections.append((_("Input"), text_of(seen.call_event)))
        sections += [(_("File change"), f"{change.path}\n{text_of(diff)}") for change, diff in seen.changes]
        sections.append((_("Output"), text_of(seen.result) if seen.result else _("not recorded")))
    else:
        sections.append((kinds()[event.kind], seen.text or (seen.turn.prompt if seen.turn else "")))
        claims = checked_claims(session, event) if event.kind == Kind.REPLY else []
        sections += [(_("Verification"), _claim_text(claim)) for claim in claims]
    head = "\n".join(f"{name}: {value}" for name, value in facts.items() if value is not None)
    return "\n".join(f"## {title}\n\n{fenced(_abridged(text))}\n" for title, text in [(_("Evidence"), head), *sections])


def _claim_text(claim: CheckedClaim) -> str:
    run = claim.evidence.run
    return f"{claim.text}\n{states()[claim.evidence.state]}" + (f": {run.subject}\n{run.preview}" if run else "")


def _abridged(text: str) -> str:
    if len(text) > MOST_PACKED:
        gap = _("%(count)s more characters") % {"count": numbers.count(len(text) - MOST_PACKED)}
        text = f"{text[: MOST_PACKED // 2]}\n[… {gap} …]\n{text[-MOST_PACKED // 2 :]}"
    return text.rstrip()
