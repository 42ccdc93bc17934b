"""The commands that resume sessions in their own agents."""

from collections.abc import Sequence
from typing import NamedTuple

from sessions_app.agents import SOURCES
from sessions_app.db.batches import BRANCH_MARK
from sessions_app.lib.file_identity import absolute, is_windows
from sessions_app.lib.shell_quoting import posix_command, powershell_command
from sessions_app.models import Session
from sessions_app.queries.sessions import is_archived
from sessions_app.transcript import Relation, Status

# A longer command would be cut by the API, and no agent has such ids or folders.
MAX_LENGTH = 2000


class Resume(NamedTuple):
    command: str
    for_powershell: bool
    reads_prompt: bool  # it waits for the next prompt on standard input


def resume_of(session: Session) -> Resume | None:
    """Return how to resume the session on the machine that wrote its log, or None if it cannot be resumed."""
    return resumes_by_id([session]).get(session.pk)


def resumes_by_id(sessions: Sequence[Session]) -> dict[int, Resume]:
    """Return how to resume each of the sessions that can be resumed."""
    resumes = {}
    for source_name in {session.source for session in sessions} & SOURCES.keys():
        source = SOURCES[source_name]()
        resumable = [session for session in sessions if session.source == source_name and _can_resume(session)]
        names = _current_names(resumable, source.resume_fact) if resumable and source.resume_fact else None
        for session in resumable:
            name = session.key if names is None else names.get(session.pk, "")
            # The agent would read a name that starts with a dash as an option.
            words = source.resume_arguments(name, session.path) if name and not name.startswith("-") else []
            on_windows = is_windows(session.cwd or session.path)
            write = powershell_command if on_windows else posix_command
            command = write(words, _folder_of(session)) if words else None
            if command and len(command) <= MAX_LENGTH:
                resumes[session.pk] = Resume(command, on_windows, source.resume_reads_prompt)
    return resumes


def _can_resume(session: Session) -> bool:
    """Return whether the agent itself still has the session as one that a user can open."""
    if not session.is_viewers_own:
        return False
    is_kept_only_here = session.missing or BRANCH_MARK in session.key
    is_empty = session.status == Status.EMPTY and session.own_from == 1
    return not (is_kept_only_here or is_empty or session.relation == Relation.SUBAGENT or is_archived(session))


def _folder_of(session: Session) -> str:
    """Return the session's folder, or "" if the log has no absolute one."""
    if is_windows(session.cwd):
        return absolute(session.cwd, "")
    return session.cwd if session.cwd.startswith("/") else ""


def _current_names(sessions: list[Session], fact: str) -> dict[int, str]:
    """Return the name that this fact holds, for the sessions that are the latest to have their name."""
    name = f"log__facts__{fact}"
    own_names = Session.objects.filter(pk__in=[session.pk for session in sessions]).values_list(name, flat=True)
    holders = Session.objects.filter(source=sessions[0].source, **{f"{name}__in": list(filter(None, own_names))})
    rows = holders.order_by("updated_at", "pk").values_list("pk", "machine", "cwd", name)
    latest = {(machine, cwd, held): pk for pk, machine, cwd, held in rows}
    return {pk: str(held) for (_, _, held), pk in latest.items()}
