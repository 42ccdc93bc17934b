"""Read and write the rows that judging needs. Every import judges, and the ORM would take longer than the judging."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import orjson

from sessions_app.analysis.audit.claims import Claim
from sessions_app.analysis.audit.judging import Judgement
from sessions_app.analysis.audit.records import Edit, Finding, ReplyClaim, Run, UnknownProgram
from sessions_app.db.audit_rows import AUDIT_COLUMNS, FINDING_FIELDS, RUN_LISTS
from sessions_app.db.sqlite.database import raw_connection
from sessions_app.models import EVENT_BITS

Ids = tuple[int, int]  # the first and last row id of a stretch of one session


@dataclass(slots=True)
class CallRow:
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
    return raw_connection().execute(query, values).fetchall()


def _audit_rows(model: str, ids: Ids) -> list[Any]:
    columns = ", ".join(f'"{name}"' for name in AUDIT_COLUMNS[model])
    table = f"sessions_app_{model.lower()}"
    return _select(f"SELECT {columns}, id FROM {table} WHERE event_id BETWEEN ? AND ? ORDER BY event_id, id", *ids)


def runs(ids: Ids) -> list[Run]:
    found = [Run(*row) for row in _audit_rows("Run", ids)]
    for run in found:
        for name in RUN_LISTS:
            setattr(run, name, tuple(orjson.loads(getattr(run, name))))
    return found


def edits(ids: Ids) -> list[Edit]:
    return [Edit(*row) for row in _audit_rows("Edit", ids)]


def claims(ids: Ids) -> list[ReplyClaim]:
    return [ReplyClaim(Claim(*said), event_id, time, pk) for event_id, time, *said, pk in _audit_rows("Claim", ids)]


def first_unknown_program(ids: Ids) -> list[UnknownProgram]:
    query = "SELECT id, started_at FROM sessions_app_toolcall WHERE id BETWEEN ? AND ? AND may_hide_check LIMIT 1"
    return [UnknownProgram(*row) for row in _select(query, *ids)]


def unsuccessful_calls(ids: Ids) -> list[CallRow]:
    query = """
        SELECT call.id, turn_id, turn.status, kind, name, subject, call.status, exit_code, preview
        FROM sessions_app_toolcall AS call LEFT JOIN sessions_app_turn AS turn ON turn.id = turn_id
        WHERE call.id BETWEEN ? AND ? AND call.status != 'ok' ORDER BY call.id
    """
    return [CallRow(*row) for row in _select(query, *ids)]


def has_success(ids: Ids, kinds: Iterable[str], text: str) -> bool:
    """Whether a call of one of these kinds succeeded with this text in its command or path."""
    query = """
        SELECT 1 FROM sessions_app_toolcall WHERE id BETWEEN ? AND ? AND status = 'ok'
        AND kind IN (SELECT value FROM json_each(?)) AND instr(subject, ?) LIMIT 1
    """
    return bool(_select(query, *ids, orjson.dumps(list(kinds)).decode(), text))


def open_errors(ids: Ids) -> list[int]:
    """The errors after which no turn was completed."""
    query = """
        SELECT id FROM sessions_app_event WHERE kind = 'error' AND id <= ?2 AND id >= coalesce(
            (SELECT max(last_id) FROM sessions_app_turn WHERE id BETWEEN ?1 AND ?2 AND status = 'completed'), ?1)
    """
    return [pk for (pk,) in _select(query, *ids)]


def pending_approvals(ids: Ids) -> list[tuple[int, int | None]]:
    query = "SELECT id, call_id FROM sessions_app_approval WHERE id BETWEEN ? AND ? AND outcome = 'pending'"
    return _select(query, *ids)


def changed_paths(ids: Ids) -> list[str]:
    query = """
        SELECT DISTINCT +path FROM sessions_app_filechange AS change
        JOIN sessions_app_toolcall AS call ON call.id = call_id WHERE change.id BETWEEN ? AND ? AND status = 'ok'
    """
    return [path for (path,) in _select(query, *ids)]


def save_judgements(judgements: dict[int, Judgement]) -> None:
    """By the id of their claim."""
    rows = [
        (proof.state, objection or "", proof.run and proof.run.id, proof.edit and proof.edit.id, pk)
        for pk, (proof, objection) in judgements.items()
    ]
    statement = "UPDATE sessions_app_claim SET state = ?, objection = ?, run_id = ?, edit_id = ? WHERE id = ?"
    raw_connection().executemany(statement, rows)


def replace_findings(ids: Ids, kinds: Iterable[str], findings: Iterable[Finding]) -> None:
    """Replace the findings of these kinds."""
    db = raw_connection()
    of_kinds = "event_id BETWEEN ? AND ? AND kind IN (SELECT value FROM json_each(?))"
    db.execute(f"DELETE FROM sessions_app_finding WHERE {of_kinds}", (*ids, orjson.dumps(list(kinds)).decode()))
    columns, marks = ", ".join(f'"{name}"' for name in FINDING_FIELDS), ", ".join("?" * len(FINDING_FIELDS))
    statement = f"INSERT INTO sessions_app_finding (session_id, {columns}) VALUES ({ids[0] >> EVENT_BITS}, {marks})"
    db.executemany(statement, map(attrgetter(*FINDING_FIELDS), findings))


def count_findings(ids: Ids) -> list[tuple[str, str, int]]:
    """By kind and rule."""
    return _select(
        "SELECT kind, rule, count(*) FROM sessions_app_finding WHERE event_id BETWEEN ? AND ? GROUP BY 1, 2", *ids
    )
