"""A read-only Django admin. It has no accounts: the site's own access rule decides who gets here."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.html import format_html

from sessions_app import models
from sessions_app.formatting import times
from sessions_app.formatting.links import event_url, session_url
from sessions_app.queries.events import text_of


class OpenAdminSite(admin.AdminSite):
    """An admin site without login, logout or passwords."""

    site_header = site_title = "dshviz"
    index_title = "The store"
    index_template = "dshviz_admin/index.html"

    def has_permission(self, request: HttpRequest) -> bool:
        return True

    def get_urls(self) -> list[Any]:
        account_routes = ("login", "logout", "password_change", "password_change_done", "view_on_site")
        return [url for url in super().get_urls() if getattr(url, "name", "") not in account_routes]

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        return {**super().each_context(request), "has_permission": False, "log_entries": []}


site = OpenAdminSite(name="admin")


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Lets everyone view the rows, and nobody change them."""

    list_per_page = 50
    show_full_result_count = False
    actions = None

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return True

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **more: Any) -> Any:
        """Show one row. Django's own method looks up a content type, and the store has no table for those."""
        permissions = ["has_add_permission", "has_change_permission", "has_delete_permission"]
        flags = dict.fromkeys([*permissions, "add", "save_as", "has_editable_inline_admin_formsets"], False)
        shown = {**context, **flags, "opts": self.opts, "change": True, "has_view_permission": True}
        return TemplateResponse(request, "admin/change_form.html", shown)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        raise Http404


def time_column(field: str) -> Callable[[Model], str]:
    """Return a list column that shows a field of Unix milliseconds as a date and time."""

    def column(row: Model) -> str:
        return times.stamp(getattr(row, field), "%Y-%m-%d %H:%M:%S")

    column.__name__ = f"{field}_shown"
    return admin.display(description=field.replace("_", " "), ordering=field)(column)


@admin.register(models.Session, site=site)
class SessionAdmin(ReadOnlyAdmin):
    list_display = (
        "__str__",
        "source",
        "status",
        "project",
        "model",
        time_column("started_at"),
        "steps",
        "tokens",
        "rows",
    )
    list_filter = ("source", "status", "relation", "starred", "missing", "machine", "project")
    search_fields = ("key", "title", "name", "cwd", "path")
    ordering = ("-started_at",)
    readonly_fields = ("rows",)

    @admin.display(description="open")
    def rows(self, session: models.Session) -> str:
        """Return links to the session's page and to its rows in the admin."""
        return format_html(
            '<a href="{0}">page</a> · <a href="{1}turn/{2}">turns</a> · <a href="{1}toolcall/{2}">calls</a> · '
            '<a href="{1}event/{2}">events</a>',
            session_url(session),
            "/admin/sessions_app/",
            f"?id__gte={session.all_ids[0]}&id__lte={session.all_ids[1]}",
        )


class DerivedAdmin(ReadOnlyAdmin):
    """Lists rows that belong to an event, each with its session and a link to the story."""

    list_select_related = ("session",)
    ordering = ("id",)
    readonly_fields = ["page"]

    def get_list_display(self, request: HttpRequest) -> Any:
        return ("__str__", "session", *self.list_display, "page")

    @admin.display(description="open")
    def page(self, row: models.Derived) -> str:
        return format_html('<a href="{}">in the story</a>', event_url(row.session, row.event_number))


@admin.register(models.Event, site=site)
class EventAdmin(DerivedAdmin):
    list_display = ("kind", "type", "label", "line", "seq", time_column("time"), "start")
    list_filter = ("kind",)
    search_fields = ("type", "label")
    readonly_fields = ["text", "page"]

    def start(self, event: models.Event) -> str:
        """Return the start of the event's text, for the list."""
        return text_of(event)[:80]

    def text(self, event: models.Event) -> str:
        return text_of(event)[:20_000]


class NoBlobsAdmin(ReadOnlyAdmin):
    """Lists rows of a session without loading their binary columns, which can be large."""

    list_select_related = ("session",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        blob_fields = [field.name for field in self.opts.fields if field.get_internal_type() == "BinaryField"]
        return super().get_queryset(request).defer(*blob_fields)


def register(
    model: type[Model], base: type[ReadOnlyAdmin], columns: tuple[Any, ...], filters: str, searched: str
) -> None:
    """Add a model to the admin. `filters` and `searched` are field names with spaces between them."""
    site.register(model, base, list_display=columns, list_filter=filters.split(), search_fields=searched.split())


register(
    models.Turn,
    DerivedAdmin,
    ("number", "status", "prompt", time_column("started_at"), "active_ms", "steps"),
    "status",
    "prompt error",
)
register(models.Step, DerivedAdmin, ("turn_id", "number", "model", time_column("started_at")), "model", "model")
register(
    models.ToolCall,
    DerivedAdmin,
    ("name", "subject", "status", "exit_code", "duration_ms"),
    "status kind",
    "name subject preview",
)
register(models.FileChange, DerivedAdmin, ("path", "added", "removed"), "session__source", "path")
register(
    models.Approval,
    DerivedAdmin,
    ("tool", "reason", "outcome", "wait_ms", time_column("asked_at")),
    "outcome",
    "tool reason",
)
register(models.TodoSnapshot, DerivedAdmin, ("items",), "session__source", "items")
register(
    models.Usage,
    DerivedAdmin,
    ("purpose", "model", "input", "cache_read", "cache_write", "output"),
    "purpose model",
    "model",
)
register(
    models.Run, DerivedAdmin, ("kind", "command", "verdict", "passed", "failed"), "kind verdict", "command summary"
)
register(models.Edit, DerivedAdmin, ("kind", "path"), "kind", "path")
register(models.Claim, DerivedAdmin, ("text", "kind", "state", "objection"), "kind state objection", "text")
register(models.Finding, DerivedAdmin, ("kind", "rule", "detail"), "kind rule", "detail")
register(models.MessageKey, DerivedAdmin, ("digest", time_column("time")), "secondhand", "digest")
register(
    models.KeptLog,
    NoBlobsAdmin,
    ("session", "generation", "revision", "lines", "size", "torn"),
    "torn version",
    "session__key",
)
register(
    models.Block, NoBlobsAdmin, ("__str__", "session", "revision", "lines", "first_seq"), "revision", "session__key"
)
register(models.SideFile, NoBlobsAdmin, ("name", "session"), "session__source", "name session__key")
register(models.NumberedEvent, NoBlobsAdmin, ("__str__", "session", "line", "kind", "ordinal"), "kind", "session__key")
register(models.Folder, ReadOnlyAdmin, ("path", "source", "machine", "given", "dropped"), "given dropped", "path")
register(models.SourceFile, ReadOnlyAdmin, ("path", "source", "state", "reason"), "state source", "path reason")
register(models.Forgotten, ReadOnlyAdmin, ("key", "source"), "source", "key")
register(models.Peer, ReadOnlyAdmin, ("name", "address", time_column("pulled_at"), "outcome"), "failed", "name address")
register(
    models.Slot, NoBlobsAdmin, ("model", "session", time_column("start"), "calls", "input", "output"), "model", "model"
)
register(models.Price, ReadOnlyAdmin, ("model", "since", "input", "output", "peak_hours"), "since", "model")
register(models.UserRule, ReadOnlyAdmin, ("text", "sort", "tool", "pattern", "enabled"), "sort enabled", "text pattern")
