"""The test evidence and the count of changed files, which the session list shows and filters by."""

from typing import NamedTuple

from sessions_app.analysis.audit.checks import Writes
from sessions_app.analysis.audit.kinds import Verification
from sessions_app.analysis.paths import relative_to
from sessions_app.models import ids_from
from sessions_app.store.sqlite.database import raw_connection

LAST_RUN = """
SELECT id, verdict, writes FROM sessions_app_toolcall
WHERE id BETWEEN ? AND ? AND verdict != '' AND checks LIKE ? ORDER BY id DESC LIMIT 1
"""
NEXT_WRITE = """
SELECT min(id) FROM (
    SELECT min(id) AS id FROM sessions_app_toolcall WHERE id > :run AND id <= :last AND writes != ''
    UNION ALL
    SELECT min(call_id) FROM sessions_app_filechange AS change JOIN sessions_app_toolcall AS call ON call.id = call_id
    WHERE change.id > :run AND change.id <= :last AND call_id > :run AND status = 'ok')
"""
CHANGED_PATHS = """
SELECT DISTINCT +path FROM sessions_app_filechange AS change JOIN sessions_app_toolcall AS call ON call.id = call_id
WHERE change.id BETWEEN ? AND ? AND status = 'ok'
"""


class Standing(NamedTuple):
    state: Verification
    run_id: int | None = None
    write_id: int | None = None  # the first call that changed files after the run


def standing(first: int, last: int, check: str = "") -> Standing:
    """What the last run between two ids proves at the second. `check` narrows the runs to one kind."""
    db = raw_connection()
    if not (run := db.execute(LAST_RUN, (first, last, f"%{check}%")).fetchone()):
        return Standing(Verification.NONE)
    run_id, verdict, writes = run
    write_id = run_id if writes == Writes.LAST else db.execute(NEXT_WRITE, {"run": run_id, "last": last}).fetchone()[0]
    stale = write_id and verdict == Verification.PASSED
    return Standing(Verification.STALE if stale else Verification(verdict), run_id, write_id)


def session_values(session_id: int, own_from: int, cwd: str) -> dict[str, object]:
    ids = ids_from(session_id, own_from)
    files = {relative_to(path, cwd) for (path,) in raw_connection().execute(CHANGED_PATHS, ids)}
    return {"verification": standing(*ids).state.value, "changed_files": len(files)}
