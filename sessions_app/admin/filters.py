"""The admin's filters by session, by inherited rows and by a session's status."""

from typing import Any

from django.contrib import admin
from django.db.models import F, Model, Q, QuerySet
from django.http import HttpRequest

from sessions_app.admin.columns import short_title
from sessions_app.models import EVENT_BITS, Derived, Session
from sessions_app.models.audit import AuditRow
from sessions_app.queries.errors import AmbiguousSessionError, NoSuchSessionError
from sessions_app.queries.sessions import MAX_AMBIGUOUS_MATCHES, find_session, status_q
from sessions_app.transcript import Status

RECENT_SESSION_COUNT = 8
MIN_ID_PART_LENGTH = 8  # the session list shows this much of an id


def event_id_field(model: type[Model]) -> str | None:
    """Return the field that holds the id of a row's event, or None if the table's rows belong to no event."""
    if issubclass(model, Derived):
        return "pk"
    return "event_id" if issubclass(model, AuditRow) else None


def sessions_with_id(key: str) -> list[Session]:
    """Return the sessions with this id, or else those whose id starts with it or has it inside."""
    try:
        return [find_session(key)]
    except AmbiguousSessionError as error:
        return error.matches
    except NoSuchSessionError:
        if len(key) < MIN_ID_PART_LENGTH:
            return []
        return list(Session.objects.filter(key__contains=key)[:MAX_AMBIGUOUS_MATCHES])


def rows_of_sessions_q(model: type[Model], sessions: list[Session]) -> Q:
    """Match the rows of these sessions. The large tables have no index on the session, so they use id ranges."""
    field = event_id_field(model)
    if field is None:
        return Q(session__in=sessions)
    condition = Q(pk__in=[])
    for session in sessions:
        condition |= Q(**{f"{field}__gte": session.all_ids[0], f"{field}__lte": session.all_ids[1]})
    return condition


class SessionIdFilter(admin.SimpleListFilter):
    """Keeps the rows of one session. It offers the newest sessions, and takes any id from the address."""

    title = parameter_name = "session"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        chosen = self.value() or ""
        matches = sessions_with_id(chosen)
        names = {chosen: short_title(matches[0]) if len(matches) == 1 else chosen} if chosen else {}
        for session in Session.objects.order_by("-started_at")[:RECENT_SESSION_COUNT]:
            names.setdefault(session.qualified_id, short_title(session))
        return list(names.items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        key = self.value()
        return queryset.filter(rows_of_sessions_q(queryset.model, sessions_with_id(key))) if key else queryset


class InheritedFilter(admin.SimpleListFilter):
    """Keeps, or leaves out, the rows that a fork copied from its parent."""

    title = parameter_name = "inherited"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Copied from a parent"), ("no", "The session's own")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.value():
            return queryset
        first_own_id = F("session_id") * (1 << EVENT_BITS) + F("session__own_from")
        comparison = "lt" if self.value() == "yes" else "gte"
        return queryset.filter(**{f"{event_id_field(queryset.model)}__{comparison}": first_own_id})


class SessionStatusFilter(admin.SimpleListFilter):
    """Filters by the status that the site shows, which is not always the stored one."""

    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(status, status) for status in Status]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Session]) -> QuerySet[Session]:
        status = self.value()
        return queryset.filter(status_q(status)) if status else queryset
