"""The sessions that the sidebar lists beside an open one."""

from django.db.models import Q

from sessions_app.models import Session
from sessions_app.queries.sessions import SessionFilter, live_q, subagents_by_parent
from sessions_app.transcript import Relation

MAX_SIDEBAR_SUBAGENTS = 50  # for each parent
SIDEBAR_FIELDS = ("key", "owner", "source", "title", "name", "status", "updated_at", "started_at")


def sidebar_sessions(session: Session, count: int = 20) -> list[tuple[Session, int]]:
    """Return the sidebar's sessions, each with its depth in the tree.

    They are the live sessions, `count` newer ones, this session's root with its subagents, and `count` older ones.
    """
    root = session
    while root.relation == Relation.SUBAGENT and root.parent:
        root = root.parent
    roots = SessionFilter().sessions().only(*SIDEBAR_FIELDS)
    live = roots.filter(live_q()).order_by("-status", "-started_at", "-pk")[:count]
    # The id orders sessions that started at the same time, so that every page lists them in the same order.
    same_start = Q(started_at=root.started_at)
    newer = roots.filter(started_at__gte=root.started_at).exclude(same_start & Q(pk__lte=root.pk))
    older = roots.filter(started_at__lte=root.started_at).exclude(same_start & Q(pk__gte=root.pk))
    nearest_newer = list(newer.order_by("started_at", "pk")[:count])
    nearest_older = older.order_by("-started_at", "-pk")[:count]
    subagents = subagents_by_parent([root])
    entries = []

    def add_with_subagents(member: Session, depth: int) -> None:
        entries.append((member, depth))
        for child in subagents.get(member.pk, [])[:MAX_SIDEBAR_SUBAGENTS]:
            add_with_subagents(child, depth + 1)

    for member in dict.fromkeys([*live, *reversed(nearest_newer), root, *nearest_older]):
        add_with_subagents(member, 0)
    return entries
