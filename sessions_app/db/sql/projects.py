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


def projects_of(owner: str) -> list[str]:
    """Return the projects of one member of a hub, or all projects if `owner` is empty."""
    if not owner:
        return all_projects()
    query = "SELECT DISTINCT project FROM sessions_app_session WHERE owner = ? AND owner > '' ORDER BY project"
    return [project for (project,) in statements.execute(query, (owner,))]


def unify_spelling(session_id: int) -> None:
    """If this session's project is a Windows folder, give its owner's sessions there one spelling of it."""
    query = "SELECT project, owner FROM sessions_app_session WHERE id = ?"
    project, owner = statements.execute(query, (session_id,))[0]
    if not is_windows(project):
        return
    key = file_key(project)
    spellings = [other for other in projects_of(owner) if file_key(other) == key]
    # Some agents write the whole path in lower case. Capitals sort first, so a spelling with them is kept.
    kept, *others = sorted(spellings)
    statement = "UPDATE sessions_app_session SET project = ? WHERE project = ? AND owner = ?"
    statements.execute_many(statement, [(kept, other, owner) for other in others])
