"""Give the sessions of one Windows folder the same project, however their logs spell it."""

from sessions_app.db.sqlite.database import raw_connection
from sessions_app.lib.file_identity import file_key, is_windows

# This query jumps through the index from one project to the next. DISTINCT would read every session.
_ALL_PROJECTS = """
WITH RECURSIVE found(project) AS (
    SELECT min(project) FROM sessions_app_session
    UNION ALL
    SELECT (SELECT min(project) FROM sessions_app_session WHERE project > found.project)
    FROM found WHERE project IS NOT NULL)
SELECT project FROM found WHERE project IS NOT NULL
"""


def all_projects() -> list[str]:
    return [project for (project,) in raw_connection().execute(_ALL_PROJECTS)]


def unify_spelling(session_id: int) -> None:
    """If this session's project is a Windows folder, give all sessions of that folder one spelling of it."""
    db = raw_connection()
    (project,) = db.execute("SELECT project FROM sessions_app_session WHERE id = ?", (session_id,)).fetchone()
    if not is_windows(project):
        return
    key = file_key(project)
    spellings = [other for other in all_projects() if file_key(other) == key]
    # Some agents write the whole path in lower case. Capitals sort first, so a spelling with them is kept.
    kept, *others = sorted(spellings)
    db.executemany("UPDATE sessions_app_session SET project = ? WHERE project = ?", [(kept, other) for other in others])
