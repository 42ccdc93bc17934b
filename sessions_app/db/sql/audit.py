"""Read and write the audit's rows in plain SQL. Every import does this, and the ORM would be its slowest part."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import orjson

from sessions_app.analysis.audit.claims import Claim
from sessions_app.analysis.audit.judging import Judgement
from sessions_app.analysis.audit.records import Edit, Finding, ReplyClaim, Run, UnknownProgram
from sessions_app.db.audit_rows import AUDIT_COLUMNS, FINDING_FIELDS, RUN_JSON_FIELDS
from sessions_app.db.names import column_list, placeholders, table_name
from sessions_app.db.store import statements
from sessions_app.models import IdRange, session_id_of


@dataclass(slots=True)
class UnsuccessfulCall:
    """A tool call that failed or has no result."""

    id: int
    turn_id: int | None
    turn_status: str | None
    kind: str
    name: str
    subject: str
    status: str
    exit_code: int | None
    preview: str


def _select(query: str, *values: object) -> list[Any]:
    return statements.execute(query, values)


def select_audit_rows(model_name: str, ids: IdRange) -> list[Any]:
    """Return one audit table's rows for a range of events, in order. The last value of each row is its id."""
    query = f"""
        SELECT {column_list(AUDIT_COLUMNS[model_name])}, id FROM {table_name(model_name)}
        WHERE event_id BETWEEN ? AND ? ORDER BY event_id, id
    """
    return _select(query, *ids)


def load_runs(ids: IdRange) -> list[Run]:
    runs = [Run(*row) for row in select_audit_rows("Run", ids)]
    for run in runs:
        for name in RUN_JSON_FIELDS:
            setattr(run, name, tuple(orjson.loads(getattr(run, name))))
    return runs


def load_edits(ids: IdRange) -> list[Edit]:
    return [Edit(*row) for row in select_audit_rows("Edit", ids)]


def load_claims(ids: IdRange) -> list[ReplyClaim]:
    """Return the claims in a range of events in order, without their stored judgements."""
    rows = select_audit_rows("Claim", ids)
    return [ReplyClaim(Claim(*values), event_id, time, claim_id) for event_id, time, *values, claim_id in rows]


def load_first_unknown_program(ids: IdRange) -> list[UnknownProgram]:
    """Return the first call that could have run a check without showing it, as a list of one item or none."""
    query = """
        SELECT id, started_at FROM sessions_app_toolcall WHERE id BETWEEN ? AND ? AND may_hide_check ORDER BY id LIMIT 1
    """
    return [UnknownProgram(*row) for row in _select(query, *ids)]


def load_unsuccessful_calls(ids: IdRange) -> list[UnsuccessfulCall]:
    """Polls that only repeat their command's exit code are left out, as in `ToolCall.OWN_FAILURE`."""
    query = """
        SELECT call.id, turn_id, turn.status, kind, name, subject, call.status, exit_code, preview
        FROM sessions_app_toolcall AS call LEFT JOIN sessions_app_turn AS turn ON turn.id = turn_id
        WHERE call.id BETWEEN ? AND ? AND call.status != 'ok'
            AND NOT (is_poll AND call.status = 'nonzero' AND subject != '')
        ORDER BY call.id
    """
    return [UnsuccessfulCall(*row) for row in _select(query, *ids)]


def has_successful_call(ids: IdRange, kinds: Collection[str], text: str) -> bool:
    """Return whether a call of one of these kinds succeeded with this text in its command or path."""
    # The two databases have different functions to find a text, but the same one to replace it.
    query = f"""
        SELECT 1 FROM sessions_app_toolcall WHERE id BETWEEN ?1 AND ?2 AND status = 'ok'
        AND (?3 = '' OR replace(subject, ?3, '') != subject) AND kind IN ({placeholders(len(kinds))}) LIMIT 1
    """
    return bool(_select(query, *ids, text, *kinds))


def is_in_last_step(event_id: int, last_id: int) -> bool:
    """Return whether the model was not asked again between these two events of a session."""
    return not _select("SELECT 1 FROM sessions_app_step WHERE id BETWEEN ? AND ? LIMIT 1", event_id, last_id)


def find_unresolved_errors(ids: IdRange) -> list[int]:
    """Return the ids of the error events after which no turn was completed."""
    query = """
        SELECT id FROM sessions_app_event WHERE kind = 'error' AND id <= ?2 AND id >= coalesce(
            (SELECT max(last_id) FROM sessions_app_turn WHERE id BETWEEN ?1 AND ?2 AND status = 'completed'), ?1)
        ORDER BY id
    """
    return [event_id for (event_id,) in _select(query, *ids)]


def find_pending_approvals(ids: IdRange) -> list[tuple[int, int | None]]:
    """Return the id of each approval that has no answer, with the id of its call."""
    query = "SELECT id, call_id FROM sessions_app_approval WHERE id BETWEEN ? AND ? AND outcome = 'pending' ORDER BY id"
    return _select(query, *ids)


def find_changed_paths(ids: IdRange) -> list[str]:
    """Return the paths of the files that successful calls changed."""
    # The added empty text stops SQLite from reading the index on `path`, which covers all sessions.
    query = """
        SELECT DISTINCT path || '' FROM sessions_app_filechange AS change
        JOIN sessions_app_toolcall AS call ON call.id = call_id WHERE change.id BETWEEN ? AND ? AND status = 'ok'
    """
    return [path for (path,) in _select(query, *ids)]


def save_judgements(judgements_by_claim_id: dict[int, Judgement]) -> None:
    """Write each judgement to the row of its claim."""
    rows = []
    for claim_id, (proof, objection) in judgements_by_claim_id.items():
        run_id = proof.run.id if proof.run else None
        edit_id = proof.edit.id if proof.edit else None
        rows.append((proof.state, objection or "", run_id, edit_id, claim_id))
    statement = "UPDATE sessions_app_claim SET state = ?, objection = ?, run_id = ?, edit_id = ? WHERE id = ?"
    statements.execute_many(statement, rows)


def replace_findings(ids: IdRange, kinds: Collection[str], findings: Iterable[Finding]) -> None:
    """Delete the stored findings of these kinds in a range of one session, and insert the given findings."""
    delete = f"DELETE FROM sessions_app_finding WHERE event_id BETWEEN ? AND ? AND kind IN ({placeholders(len(kinds))})"
    statements.execute(delete, (*ids, *kinds))
    columns = ("session_id", *FINDING_FIELDS)
    insert = f"INSERT INTO sessions_app_finding ({column_list(columns)}) VALUES ({placeholders(len(columns))})"
    session_id = session_id_of(ids[0])
    get_values = attrgetter(*FINDING_FIELDS)
    statements.execute_many(insert, ((session_id, *get_values(finding)) for finding in findings))


def count_findings(ids: IdRange) -> list[tuple[str, str, bool, int]]:
    """Return (kind, rule, whether the call was rejected, number of findings) for each such group in the range."""
    query = """
        SELECT finding.kind, rule, coalesce(call.status, '') = 'rejected', count(*)
        FROM sessions_app_finding AS finding
        LEFT JOIN sessions_app_toolcall AS call ON call.id = call_id WHERE event_id BETWEEN ? AND ? GROUP BY 1, 2, 3
    """
    return _select(query, *ids)
