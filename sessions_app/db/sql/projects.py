"""Give the sessions of one Windows folder the same project, however their logs spell it."""

from sessions_app.db.store import statements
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
    return [project for (project,) in statements.execute(_ALL_PROJECTS)]


def unify_spelling(session_id: int) -> None:
    """If this session's project is a Windows folder, give all sessions of that folder one spelling of it."""
    (project,) = statements.execute("SELECT project FROM sessions_app_session WHERE id = ?", (session_id,))[0]
    if not is_windows(project):
        return
    key = file_key(project)
    spellings = [other for other in all_projects() if file_key(other) == key]
    # Some agents write the whole path in lower case. Capitals sort first, so a spelling with them is kept.
    kept, *others = sorted(spellings)
    statements.execute_many(
        "UPDATE sessions_app_session SET project = ? WHERE project = ?", [(kept, other) for other in others]
    )
