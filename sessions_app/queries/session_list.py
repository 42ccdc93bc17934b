"""One page of the session list, and the counts that go with it."""

from dataclasses import dataclass, replace

from django.db.models import Count, Q

from sessions_app.models import Session
from sessions_app.queries.paging import NumberedPage, numbered_page
from sessions_app.queries.projects import matching_projects
from sessions_app.queries.sessions import SessionFilter, live_q, sort_sessions, subagents_by_parent
from sessions_app.transcript import Relation

PAGE_SIZE = 100


@dataclass
class SessionListPage:
    live: list[Session]  # running or waiting; these are shown first, on the first page
    sessions: list[Session]
    subagents: dict[int, list[Session]]  # by the parent's id; empty if subagents are listed like other sessions
    parents: dict[int, Session]  # of the forks and subagents in `live` and `sessions`, by their own id
    total: int
    subagent_total: int  # the part of `total` that are subagents
    project_totals: dict[str, int]  # what `total` would be if that project were chosen
    page: NumberedPage


def load_session_list(
    session_filter: SessionFilter, sort: str, page_number: int, *, group_by: str | None = None
) -> SessionListPage:
    """Return one numbered page of the session list. Waiting and running sessions are kept apart from the others.

    `group_by` is a column, such as "project". Sessions with the same value come together, and those without one last.
    """
    counts = _count_by_project(replace(session_filter, project=None))
    chosen_projects = matching_projects(session_filter.project) if session_filter.project else counts
    chosen_counts = [counts[project] for project in chosen_projects if project in counts]
    total = sum(sessions for sessions, _subagents in chosen_counts)

    sessions = sort_sessions(session_filter.sessions(), sort)
    live = list(sessions.filter(live_q()).order_by("-status", "-updated_at")[:PAGE_SIZE])
    others = sessions.exclude(pk__in=[session.pk for session in live])
    if group_by:
        others = others.alias(has_no_group=Q(**{group_by: ""}))
        others = others.order_by("has_no_group", group_by, *others.query.order_by)
    page = numbered_page(page_number, total - len(live), PAGE_SIZE)
    on_page = list(others[page.rows])
    listed = live + on_page
    parent_ids = {session.parent_id for session in listed if session.parent_id}
    return SessionListPage(
        live=live,
        sessions=on_page,
        subagents={} if session_filter.children else subagents_by_parent(listed),
        parents=Session.objects.only("key", "owner", "title", "name").in_bulk(parent_ids),
        total=total,
        subagent_total=sum(subagents for _sessions, subagents in chosen_counts),
        project_totals={project: sessions for project, (sessions, _subagents) in counts.items()},
        page=page,
    )


def _count_by_project(session_filter: SessionFilter) -> dict[str, tuple[int, int]]:
    """Count each project's matching sessions, and the subagents among them."""
    by_project = session_filter.sessions().values_list("project")
    counted = by_project.annotate(Count("pk"), subagents=Count("pk", filter=Q(relation=Relation.SUBAGENT)))
    return {project: (sessions, subagents) for project, sessions, subagents in counted}
