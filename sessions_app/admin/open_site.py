"""An admin site without accounts, and the base of its read-only tables."""

from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse

from sessions_app.admin.columns import readable


class OpenAdminSite(admin.AdminSite):
    """An admin site without login, logout or passwords."""

    site_header = site_title = "dshviz"
    index_title = "The store"
    index_template = "dshviz_admin/index.html"
    enable_nav_sidebar = False  # the tables need the width

    def has_permission(self, request: HttpRequest) -> bool:
        return True

    def get_urls(self) -> list[Any]:
        account_routes = ("login", "logout", "password_change", "password_change_done", "view_on_site")
        return [url for url in super().get_urls() if getattr(url, "name", "") not in account_routes]

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        return {**super().each_context(request), "has_permission": False, "log_entries": []}


site = OpenAdminSite(name="admin")


class LastPagePaginator(Paginator):  # type: ignore[type-arg]
    """Gives the last page for a number past the end. Django's own error would drop the list's filters."""

    def validate_number(self, number: Any) -> int:
        return super().validate_number(min(number, self.num_pages))


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Lets everyone view the rows, and nobody change them."""

    list_per_page = 50
    paginator = LastPagePaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    actions = None
    first_fields: tuple[Any, ...] = ()  # a row's page shows these before the stored fields

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return True

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        """Leave out the binary columns, which can be large."""
        return super().get_queryset(request).defer(*self.blob_fields())

    def blob_fields(self) -> list[str]:
        return [field.name for field in self.opts.fields if field.get_internal_type() == "BinaryField"]

    def get_list_display(self, request: HttpRequest) -> Any:
        return [readable(self.opts.model, column) for column in self.list_display]

    def get_fields(self, request: HttpRequest, obj: Model | None = None) -> Any:
        stored = [field.name for field in self.opts.fields if field.editable and field.name not in self.first_fields]
        return [readable(self.opts.model, name) for name in (*self.first_fields, *stored)]

    get_readonly_fields = get_fields

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **more: Any) -> Any:
        """Show one row. Django's own method looks up a content type, and the store has no table for those."""
        permissions = ["has_add_permission", "has_change_permission", "has_delete_permission"]
        # Without `change`, the page has no History link.
        flags = dict.fromkeys([*permissions, "add", "change", "save_as", "has_editable_inline_admin_formsets"], False)
        shown = {**context, **flags, "opts": self.opts, "has_view_permission": True}
        return TemplateResponse(request, "admin/change_form.html", shown)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Go to the row itself. The admin changes nothing, so it has no history."""
        return HttpResponseRedirect("../change/")
