"""The admin of sessions, and the bases for the tables whose rows belong to a session."""

from typing import Any

from django.contrib import admin
from django.db.models import Model, OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from sessions_app import models
from sessions_app.admin import filters
from sessions_app.admin.columns import readable
from sessions_app.admin.open_site import ReadOnlyAdmin
from sessions_app.formatting.links import event_url, session_url, with_query
from sessions_app.queries.events import text_of

# The list of sessions links to these tables. A session's own page links to every table that has its rows.
MAIN_TABLES = {
    models.Turn: "turns",
    models.Step: "steps",
    models.ToolCall: "calls",
    models.Approval: "approvals",
    models.TodoSnapshot: "todos",
    models.Usage: "usage",
    models.Event: "events",
}


def _links_to_rows(session: models.Session, label_by_table: dict[Any, str]) -> str:
    links = [(session_url(session), "page")]
    for table, label in label_by_table.items():
        table_url = reverse(f"admin:sessions_app_{table._meta.model_name}_changelist")
        links.append((with_query(table_url, session=session.qualified_id), label))
    return format_html_join(" · ", '<a href="{}">{}</a>', links)


class SessionAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "source", "status", "project", "started_at", "steps", "tokens", "main_rows")
    list_filter = ("source", filters.SessionStatusFilter, "relation", "starred", "missing", "machine", "project")
    search_fields = ("key", "title", "name", "cwd", "path")
    ordering = ("-started_at",)
    first_fields = ("all_rows", "key", "source", "title", "status", "cwd", "started_at")

    @admin.display(description="open")
    def main_rows(self, session: models.Session) -> str:
        return _links_to_rows(session, MAIN_TABLES)

    @admin.display(description="open")
    def all_rows(self, session: models.Session) -> str:
        tables = [table for table, page in self.admin_site._registry.items() if isinstance(page, SessionRowAdmin)]
        others = {table: str(table._meta.verbose_name_plural) for table in tables if table not in MAIN_TABLES}
        return _links_to_rows(session, MAIN_TABLES | others)


class SessionRowAdmin(ReadOnlyAdmin):
    """Lists rows that belong to a session. They can be filtered and searched by the session's id."""

    list_select_related = ("session",)
    search_help_text = "Text, or a session's id."

    def get_list_filter(self, request: HttpRequest) -> Any:
        return (filters.SessionIdFilter, *self.list_filter)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        by_text, may_have_duplicates = super().get_search_results(request, queryset, search_term)
        sessions = filters.sessions_with_id(search_term.strip())
        if not sessions:
            return by_text, may_have_duplicates
        return by_text | queryset.filter(filters.rows_of_sessions_q(self.model, sessions)), may_have_duplicates


class DerivedAdmin(SessionRowAdmin):
    """Lists rows that belong to an event, each with its session, turn and step, and a link to the story."""

    ordering = ("id",)
    first_fields: tuple[Any, ...] = ("page", "turn_number", "step_number", "inherited")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        event = models.Event.objects.filter(pk=OuterRef(filters.event_id_field(self.model) or "pk"))
        numbers = {f"in_{part}": Subquery(event.values(f"{part}__number")) for part in ("turn", "step")}
        rows: QuerySet[Any] = super().get_queryset(request).annotate(**numbers)
        return rows

    def get_list_display(self, request: HttpRequest) -> Any:
        place = ("turn_number",) if self.model is models.Turn else ("turn_number", "step_number")
        return (
            "event_number",
            readable(self.opts.model, "session"),
            *place,
            "inherited",
            *super().get_list_display(request),
            "page",
        )

    def get_list_filter(self, request: HttpRequest) -> Any:
        return (filters.SessionIdFilter, filters.InheritedFilter, *self.list_filter)

    @admin.display(description="turn no.")
    def turn_number(self, row: Model) -> int | None:
        number: int | None = vars(row)["in_turn"]
        return number

    @admin.display(description="step no.")
    def step_number(self, row: Model) -> int | None:
        number: int | None = vars(row)["in_step"]
        return number

    def inherited(self, row: models.Derived) -> str | None:
        """Mark a row that a fork copied from its parent. Totals count it only in the parent."""
        return "inherited" if row.event_number < row.session.own_from else None

    @admin.display(description="open")
    def page(self, row: models.Derived) -> str:
        return format_html('<a href="{}">in&nbsp;the&nbsp;story</a>', event_url(row.session, row.event_number))


class EventAdmin(DerivedAdmin):
    list_display = ("kind", "type", "label", "line", "seq", "time", "text_start")
    list_filter = ("kind",)
    search_fields = ("type", "label")
    first_fields = (*DerivedAdmin.first_fields, "text")

    def blob_fields(self) -> list[str]:
        return []  # the list shows the start of each body

    @admin.display(description="text")
    def text_start(self, event: models.Event) -> str:
        return text_of(event)[:80]

    def text(self, event: models.Event) -> str:
        return text_of(event)[:20_000]
