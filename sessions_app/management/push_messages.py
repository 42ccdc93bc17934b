"""What `dshviz push` prints before it sends anything."""

from collections import defaultdict
from collections.abc import Iterator

from sessions_app.formatting.numbers import file_size
from sessions_app.sync.push.plan import Plan, PlannedSession
from sessions_app.sync.push.selection import Selection
from sessions_app.transcript import Relation

NO_PROJECT = "(no folder)"
TITLE_WIDTH = 60


def plan_lines(plan: Plan, address: str, *, with_sessions: bool) -> Iterator[str]:
    """Yield a line for each project that has something to send, and with `with_sessions` one for each session."""
    by_project: dict[str, list[PlannedSession]] = defaultdict(list)
    for planned in plan.to_send:
        by_project[planned.project].append(planned)
    yield f"To send to {address} as {plan.member}:" + ("" if by_project else " nothing")
    for project, sessions in sorted(by_project.items()):
        yield f"  {project or NO_PROJECT}: {_amounts(sessions)}"
        for planned in sessions if with_sessions else ():
            title = " ".join(planned.session.title.split())[:TITLE_WIDTH]
            yield f"    {planned.offer.key}  {planned.offer.source}  {file_size(planned.new_bytes)}  {title}"
    if plan.withdrawn:
        yield f"Not sent, because withdrawn from the hub: {_counted(len(plan.withdrawn), 'session')}"


def held_back_lines(selection: Selection) -> Iterator[str]:
    for session, project in selection.held_back:
        yield f"Not sent: {session.key} holds messages from {project or NO_PROJECT}. Name that project too to send it."


def _amounts(sessions: list[PlannedSession]) -> str:
    """Return a text such as "3 sessions, 1 subagent, 2 side files, 84 kB"."""
    subagent_count = sum(planned.session.relation == Relation.SUBAGENT for planned in sessions)
    counts = {
        "session": len(sessions) - subagent_count,
        "subagent": subagent_count,
        "side file": sum(len(planned.file_sizes) for planned in sessions),
    }
    size = file_size(sum(planned.new_bytes for planned in sessions))
    return ", ".join([*(_counted(count, noun) for noun, count in counts.items() if count), size])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
