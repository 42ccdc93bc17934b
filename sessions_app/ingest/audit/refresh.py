"""Update the stored audit after an import, after a change of rules, and when a live session has timed out."""

import threading
from collections.abc import Iterator

from django.db import connection, transaction
from django.db.models import Q, QuerySet

from sessions_app.analysis.audit.findings import command_findings, output_findings, skipped_rules
from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.analysis.audit.records import Finding
from sessions_app.analysis.audit.rules import Rulebook
from sessions_app.analysis.audit.runs import Ending
from sessions_app.db.audit_history import SESSION_FIELDS, load_families
from sessions_app.db.errors import retry_on_deadlock
from sessions_app.db.rules import all_rules
from sessions_app.db.sql import audit, writer
from sessions_app.db.store import locks
from sessions_app.ingest.audit.judge import judge_session
from sessions_app.ingest.commits import complete_commits
from sessions_app.ingest.worktrees import group_worktrees, remember_worktrees_on_disk
from sessions_app.lib.compression import unpack_text
from sessions_app.models import Session, ToolCall
from sessions_app.transcript import Relation

SESSIONS_PER_TRANSACTION = 100
RULE_WAIT_SECONDS = 3


@retry_on_deadlock
def refresh_audits(owner: str = "") -> None:
    """Judge every session whose audit is out of date, newest first. The caller must hold the import lock.

    A session stays marked until it is judged, so the next import finishes what an interrupted one left.
    With `owner`, other members' sessions are judged only if they have just timed out.
    """
    judged_while_live = Session.objects.filter(audited_live=True).only("status", "updated_at")
    ended_ids = [session.pk for session in judged_while_live if not session.is_live]
    if ended_ids:
        Session.objects.filter(pk__in=ended_ids).update(audit_due=True)
    due = Session.objects.filter(Q(audit_due=True) | Q(rules_changed=True)).order_by("-updated_at")
    if owner:
        due = due.filter(Q(owner=owner) | Q(pk__in=ended_ids))
    owners = set(due.order_by().values_list("owner", flat=True).distinct())
    if not owners:
        return
    while _judge_some(due):
        pass
    for each_owner in owners:
        group_worktrees(each_owner)


@retry_on_deadlock
@transaction.atomic
def _judge_some(due: QuerySet[Session]) -> bool:
    """Judge the first of these sessions in one transaction. Return False if there were none."""
    # A locked session is being written or judged by another import, which finishes its audit.
    unlocked = due.select_for_update(skip_locked=True, no_key=True)
    sessions = list(unlocked.only(*SESSION_FIELDS, "machine")[:SESSIONS_PER_TRANSACTION])
    if not sessions:
        return False
    complete_commits(sessions)
    remember_worktrees_on_disk(sessions)
    rules = all_rules()
    for family in load_families(sessions):
        if family.session.rules_changed:
            _recompute_risks(family.session, Rulebook(rules))
        judge_session(family, Rulebook(rules))
    # A subagent's runs and edits count for its parent, so the parent is judged again too.
    parent_ids = {session.parent_id for session in sessions if session.relation == Relation.SUBAGENT}
    Session.objects.filter(pk__in=parent_ids - {session.pk for session in sessions}).update(audit_due=True)
    return True


@retry_on_deadlock
def apply_changed_rules() -> None:
    """Audit all sessions again with the new rules. It waits a few seconds, and the rest runs in the background."""
    Session.objects.update(rules_changed=True)
    thread = threading.Thread(target=_refresh_in_thread, daemon=True)
    thread.start()
    thread.join(RULE_WAIT_SECONDS)


def _refresh_in_thread() -> None:
    try:
        with locks.import_lock():
            refresh_audits()
    finally:
        connection.close()


def _recompute_risks(session: Session, rulebook: Rulebook) -> None:
    """Replace the risks that the workers found in a session with those that the current rules give."""
    findings = [*_find_risks_in_calls(session, rulebook), *skipped_rules(rulebook, session.own_ids[0])]
    audit.replace_findings(session.all_ids, (FindingKind.RISK, FindingKind.SKIPPED_RULE), findings)
    writer.update_session(session.pk, rules_changed=False)


def _find_risks_in_calls(session: Session, rulebook: Rulebook) -> Iterator[Finding]:
    """Apply the rules to the command and the output of each stored call."""
    columns = ("id", "kind", "name", "subject", "status", "exit_code", "result_id", "result__body")
    calls = ToolCall.objects.filter(pk__range=session.all_ids).order_by("pk").values_list(*columns, named=True)
    for call in calls.iterator(chunk_size=200):
        yield from command_findings(rulebook, call, call.id)
        if call.result_id:
            ending = Ending(unpack_text(call.result__body), call.status, call.exit_code)
            yield from output_findings(rulebook, call, call.id, call.result_id, ending)
