"""Give the sessions of one Windows folder the same project, however their logs spell it."""

from sessions_app.db.sqlite.database import raw_connection
from sessions_app.lib.file_identity import file_key, is_windows

# Steps through the index from one project to the next, where DISTINCT would read every session.
PROJECTS = """
WITH RECURSIVE found(project) AS (
    SELECT min(project) FROM sessions_app_session
    UNION ALL
    SELECT (SELECT min(project) FROM sessions_app_session WHERE project > found.project)
    FROM found WHERE project IS NOT NULL)
SELECT project FROM found WHERE project IS NOT NULL
"""


def unify_spelling(session_id: int) -> None:
    db = raw_connection()
    (project,) = db.execute("SELECT project FROM sessions_app_session WHERE id = ?", (session_id,)).fetchone()
    if not is_windows(project):
        return
    key = file_key(project)
    spellings = [other for (other,) in db.execute(PROJECTS) if file_key(other) == key]
    # Some agents lower the whole path. Capitals sort first, so the spelling that has them is kept.
    kept, *others = sorted(spellings)
    db.executemany("UPDATE sessions_app_session SET project = ? WHERE project = ?", [(kept, other) for other in others])
