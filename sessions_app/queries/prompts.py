"""Prompts across sessions: all of them for the API, and each session's first one for the Prompts page."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import OuterRef, QuerySet, Subquery

from sessions_app.lib.compression import unpack_text
from sessions_app.models import EVENT_BITS, Event, Session
from sessions_app.queries.paging import NumberedPage, Page, encode_cursor, numbered_page, sessions_from_cursor
from sessions_app.queries.search import EventFilter, Search
from sessions_app.queries.sessions import SessionFilter
from sessions_app.queries.terms import SearchQuery
from sessions_app.transcript import Kind, Relation

PROJECTS_PER_PAGE = 12
PROMPTS_PER_PROJECT = 5
PROMPTS_PER_PAGE = 60  # when only one project is shown


def list_prompts(sessions: QuerySet[Session], cursor: str | None, limit: int) -> Page[tuple[Session, Event]]:
    """Return a page of prompts: the newest session first, and in order within each session."""
    sessions, last = sessions_from_cursor(sessions, cursor)
    items: list[tuple[Session, Event]] = []
    for session in sessions.filter(turns__gt=0).iterator(50):
        after_id = session.row_id(last.event_number if session.pk == last.session_id else 0)
        prompts = Event.own(session).filter(kind=Kind.PROMPT, pk__gt=after_id)
        items += [(session, event) for event in prompts[: limit + 1 - len(items)]]
        if len(items) > limit:
            last_session, last_event = items[limit - 1]
            return Page(items[:limit], encode_cursor(last_session.started_at, last_session.pk, last_event.event_number))
    return Page(items)


def search_prompts(
    query: SearchQuery, sessions: QuerySet[Session], cursor: str | None, limit: int
) -> Page[tuple[Session, Event]]:
    """Return a page of the prompts that match the query, in the same order as `list_prompts`."""
    hits = Search(query, sessions, EventFilter([Kind.PROMPT])).page(cursor, limit)
    session_by_event_id = {hit.session.row_id(hit.number): hit.session for hit in hits.items}
    events = Event.objects.in_bulk(session_by_event_id)
    return Page(
        [(session, events[pk]) for pk, session in session_by_event_id.items() if pk in events], hits.next_cursor
    )


@dataclass
class ProjectPrompts:
    project: str
    total: int  # the number of its sessions that match
    prompts: list[tuple[Session, Event | None]]


@dataclass
class PromptsPage:
    projects: list[ProjectPrompts]
    total: int
    page: NumberedPage


def first_prompts(
    session_filter: SessionFilter, query: SearchQuery, page_number: int, *, unfiled: bool = False
) -> PromptsPage:
    """Return a page of the sessions' first prompts, grouped by project, the most recent project first.

    With several projects, each shows only its latest prompts. With one, the pages go through all of its prompts.
    `unfiled` keeps only the sessions that have no project.
    """
    roots = session_filter.sessions().exclude(relation=Relation.SUBAGENT).order_by("-started_at", "-pk")
    if unfiled:
        roots = roots.filter(project="")
    ids_by_project: dict[str, list[int]] = defaultdict(list)
    for pk, project in _matching_sessions(roots, query):
        ids_by_project[project].append(pk)
    total = sum(map(len, ids_by_project.values()))

    if len(ids_by_project) == 1:
        page = numbered_page(page_number, total, PROMPTS_PER_PAGE)
        shown = {project: ids[page.rows] for project, ids in ids_by_project.items()}
    else:
        page = numbered_page(page_number, len(ids_by_project), PROJECTS_PER_PAGE)
        names = list(ids_by_project)[page.rows]
        shown = {project: ids_by_project[project][:PROMPTS_PER_PROJECT] for project in names}

    loaded = _load_with_first_prompt([pk for ids in shown.values() for pk in ids])
    groups = [
        ProjectPrompts(project, len(ids_by_project[project]), [loaded[pk] for pk in ids if pk in loaded])
        for project, ids in shown.items()
    ]
    return PromptsPage(groups, total, page)


def _load_with_first_prompt(session_ids: list[int]) -> dict[int, tuple[Session, Event | None]]:
    """Return each session with its first prompt, by session id."""
    sessions = Session.objects.annotate(prompt_id=_first_prompt_column("pk")).in_bulk(session_ids)
    events = Event.objects.filter(pk__in=[vars(session)["prompt_id"] for session in sessions.values()])
    prompt_by_session = {event.session_id: event for event in events}
    return {pk: (session, prompt_by_session.get(pk)) for pk, session in sessions.items()}


def _first_prompt_column(column: str) -> Subquery:
    """Build a subquery that gives one column of a session's first own prompt."""
    base_id = OuterRef("pk") * (1 << EVENT_BITS)
    own_events = Event.objects.filter(pk__gte=base_id + OuterRef("own_from"), pk__lte=base_id + OuterRef("event_count"))
    return Subquery(own_events.filter(kind=Kind.PROMPT).order_by("pk").values(column)[:1])


def _matching_sessions(sessions: QuerySet[Session], query: SearchQuery) -> list[tuple[int, str]]:
    """Return the id and project of each session whose first prompt or title matches. An empty query matches all."""
    if not query.terms:
        return list(sessions.values_list("pk", "project"))
    rows = sessions.annotate(body=_first_prompt_column("body")).values_list("pk", "project", "title", "name", "body")
    return [
        (pk, project)
        for pk, project, title, name, body in rows
        if query.matches(f"{unpack_text(body or b'')}\n{name or title}")
    ]
