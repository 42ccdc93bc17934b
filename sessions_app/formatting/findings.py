"""Runs, claims and findings in words."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from sessions_app.analysis.audit.kinds import Check, FindingKind, Objection, Verification
from sessions_app.analysis.audit.rules import Sort
from sessions_app.db.rules import all_rules
from sessions_app.formatting import numbers
from sessions_app.formatting.calls import rule_text
from sessions_app.models import Claim, Finding, Run
from sessions_app.queries.events import text_of


def run_result(run: Run) -> str:
    """Such as "2 failed, 10 passed"."""
    counts = []
    if run.failed and run.kind == Check.TESTS:
        counts.append(_("%(count)s failed") % {"count": numbers.count(run.failed)})
    elif run.failed:
        counts.append(ngettext("%(num)s error", "%(num)s errors", run.failed) % {"num": numbers.count(run.failed)})
    if run.passed and run.kind == Check.TESTS:
        counts.append(_("%(count)s passed") % {"count": numbers.count(run.passed)})
    if run.verdict == Verification.FAILED and not run.failed:
        exit_code = run.call.exit_code if run.call else None
        counts.append(_("exit %(code)s") % {"code": exit_code} if exit_code else _("it failed"))
    elif run.verdict == Verification.UNKNOWN:
        counts.append(_("the log does not show how it ended") if run.checked else _("it checked nothing"))
    return ", ".join(counts) or _("it passed")


def run_text(run: Run) -> str:
    return "\n".join(filter(None, (f"{run.command}: {run_result(run)}", run.summary, *run.failing)))


def objection_text(claim: Claim) -> str:
    """Why a claim is unsupported; blank if it is not."""
    reasons: dict[str, str] = {
        Objection.FAILED: _("The check had failed."),
        Objection.STALE: _("Code was edited after the last run."),
        Objection.NO_RUN: _("No command could have run such a check."),
        Objection.COUNT: _("No run passed that many tests."),
    }
    return reasons.get(claim.objection, "")


def finding_title(finding: Finding) -> str:
    if finding.run:
        titles: dict[str, str] = {
            Check.TESTS: _("Tests failed and did not pass again"),
            Check.TYPES: _("The type check failed and did not pass again"),
            Check.LINT: _("Lint failed and did not pass again"),
            Check.BUILD: _("The build failed and did not pass again"),
        }
        return titles[finding.run.kind]
    if finding.kind in (FindingKind.RISK, FindingKind.OPEN_FAILURE):
        return _rule_title(finding)
    if finding.kind == FindingKind.ERROR:
        return text_of(finding.event)
    return _("Unsupported claim") if finding.claim else _("Waiting for approval")


def _rule_title(finding: Finding) -> str:
    rule = next((rule for rule in all_rules() if rule.key == finding.rule), None)
    if not rule:
        return _("A rule that has been deleted")
    if finding.count is None:
        return rule_text(rule)
    if rule.sort == Sort.LARGE:
        amount = _("%(count)s characters") % {"count": numbers.count(finding.count)}
    else:
        amount = ngettext("%(num)s time", "%(num)s times", finding.count) % {"num": finding.count}
    return f"{rule_text(rule)} ({amount})"


def finding_text(finding: Finding) -> str:
    """In one line, for the terminal."""
    if finding.claim:
        return f"“{finding.claim.text}” {objection_text(finding.claim)}"
    if finding.run:
        return (
            finding.detail
            or (finding.call.preview if finding.call and finding.call.failed else "")
            or run_result(finding.run)
        )
    return finding_title(finding)
