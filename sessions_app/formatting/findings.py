"""Describes the audit's runs, claims and findings for people to read."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from sessions_app.analysis.audit.kinds import Check, FindingKind, Objection, Verification
from sessions_app.analysis.audit.rules import RuleType
from sessions_app.db.rules import all_rules
from sessions_app.formatting import numbers
from sessions_app.formatting.calls import rule_text
from sessions_app.formatting.turn_errors import failure_reason
from sessions_app.models import Claim, Finding, Run
from sessions_app.queries.events import text_of


def count_phrases(check: str, passed: int | None, failed: int | None) -> list[str]:
    """Return a run's counts as words, such as "2 failed" and "10 passed"."""
    parts = []
    if failed and check == Check.TESTS:
        parts.append(_("%(count)s failed") % {"count": numbers.count(failed)})
    elif failed:
        parts.append(ngettext("%(num)s error", "%(num)s errors", failed) % {"num": numbers.count(failed)})
    if passed and check == Check.TESTS:
        parts.append(_("%(count)s passed") % {"count": numbers.count(passed)})
    return parts


def run_result(run: Run) -> str:
    """Return how a test run or another check ended, such as "2 failed, 10 passed"."""
    parts = count_phrases(run.kind, run.passed, run.failed)
    if run.verdict == Verification.FAILED and not run.failed:
        exit_code = run.call.exit_code if run.call else None
        parts.append(_("exit %(code)s") % {"code": exit_code} if exit_code else _("it failed"))
    elif run.verdict == Verification.UNKNOWN:
        parts.append(_("the log does not show how it ended") if run.checked else _("it checked nothing"))
    return ", ".join(parts) or _("it passed")


def run_text(run: Run) -> str:
    """Return a run's command and result, the runner's own summary and the failing tests, each on a line."""
    lines = [f"{run.command}: {run_result(run)}", run.summary, *run.failing]
    return "\n".join(line for line in lines if line)


def objection_text(claim: Claim) -> str:
    """Return why a claim is unsupported, or an empty string if nothing speaks against it."""
    reasons: dict[str, str] = {
        Objection.FAILED: _("The check had failed."),
        Objection.STALE: _("Code was edited after the last run."),
        Objection.NO_RUN: _("No command could have run such a check."),
        Objection.COUNT: _("No run passed that many tests."),
    }
    return reasons.get(claim.objection, "")


def finding_title(finding: Finding) -> str:
    """Return a short text that says what kind of problem was found."""
    if finding.run:
        titles: dict[str, str] = {
            Check.TESTS: _("Tests failed and did not pass again"),
            Check.TYPES: _("The type check failed and did not pass again"),
            Check.LINT: _("Lint failed and did not pass again"),
            Check.BUILD: _("The build failed and did not pass again"),
        }
        return titles[finding.run.kind]
    if finding.kind in (FindingKind.RISK, FindingKind.OPEN_FAILURE, FindingKind.FIXED_FAILURE):
        return _rule_title(finding)
    if finding.kind == FindingKind.ERROR:
        return failure_reason(text_of(finding.event))
    return _("Unsupported claim") if finding.claim else _("Waiting for approval")


def _rule_title(finding: Finding) -> str:
    """Return the text of the rule that made the finding, with the finding's count if it has one."""
    rule = next((rule for rule in all_rules() if rule.key == finding.rule), None)
    if not rule:
        return _("A rule that has been deleted")
    if finding.count is None:
        return rule_text(rule)
    if rule.sort == RuleType.LARGE:
        amount = _("%(count)s characters") % {"count": numbers.count(finding.count)}
    else:
        amount = ngettext("%(num)s time", "%(num)s times", finding.count) % {"num": finding.count}
    return f"{rule_text(rule)} ({amount})"
