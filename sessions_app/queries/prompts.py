"""What each root session was first asked, by project."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import OuterRef, QuerySet, Subquery

from sessions_app.lib.compression import unpack
from sessions_app.models import EVENT_BITS, Event, Session
from sessions_app.queries.paging import page_count
from sessions_app.queries.sessions import SessionFilter
from sessions_app.queries.terms import Query
from sessions_app.transcript import Kind, Relation

PROJECTS_PER_PAGE, PROMPTS_PER_PROJECT, PROMPTS_PER_PAGE = 12, 5, 60


@dataclass
class ProjectPrompts:
    project: str
    total: int
    prompts: list[tuple[Session, Event | None]]


@dataclass
class PromptArchive:
    projects: list[ProjectPrompts]
    total: int
    page: int
    pages: int


def first_prompts(chosen: SessionFilter, query: Query, page: int, *, unfiled: bool = False) -> PromptArchive:
    """The project last worked in comes first. One project alone is paged through; of several, each shows its latest."""
    roots = chosen.sessions().exclude(relation=Relation.SUBAGENT).order_by("-started_at", "-pk")
    if unfiled:
        roots = roots.filter(project="")
    by_project: dict[str, list[int]] = defaultdict(list)
    for pk, project in _matching(roots, query) if query.terms else roots.values_list("pk", "project"):
        by_project[project].append(pk)
    total = sum(map(len, by_project.values()))

    alone = len(by_project) == 1
    pages = page_count(total, PROMPTS_PER_PAGE) if alone else page_count(len(by_project), PROJECTS_PER_PAGE)
    page = min(page, pages)
    if alone:
        shown = {name: ids[(page - 1) * PROMPTS_PER_PAGE : page * PROMPTS_PER_PAGE] for name, ids in by_project.items()}
    else:
        names = list(by_project)[(page - 1) * PROJECTS_PER_PAGE : page * PROJECTS_PER_PAGE]
        shown = {name: by_project[name][:PROMPTS_PER_PROJECT] for name in names}

    sessions = Session.objects.annotate(prompt=_first_prompt("pk")).in_bulk(
        [pk for ids in shown.values() for pk in ids]
    )
    events = Event.objects.filter(pk__in=[vars(session)["prompt"] for session in sessions.values()])
    prompts = {event.session_id: event for event in events}
    projects = [
        ProjectPrompts(name, len(by_project[name]), [(sessions[pk], prompts.get(pk)) for pk in ids if pk in sessions])
        for name, ids in shown.items()
    ]
    return PromptArchive(projects, total, page, pages)


def _first_prompt(column: str) -> Subquery:
    base = OuterRef("pk") * (1 << EVENT_BITS)
    own = Event.objects.filter(pk__gte=base + OuterRef("own_from"), pk__lte=base + OuterRef("event_count"))
    return Subquery(own.filter(kind=Kind.PROMPT).order_by("pk").values(column)[:1])


def _matching(sessions: QuerySet[Session], query: Query) -> list[tuple[int, str]]:
    rows = sessions.annotate(body=_first_prompt("body")).values_list("pk", "project", "title", "name", "body")
    return [
        (pk, project)
        for pk, project, title, name, body in rows
        if query.matches(f"{unpack(body or b'')}\n{name or title}")
    ]
