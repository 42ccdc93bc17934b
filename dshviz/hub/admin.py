"""A hub's admin: its members and their tokens, and the store's tables to read."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import forms
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse

from dshviz.hub import tokens
from dshviz.hub.models import Token
from sessions_app import models
from sessions_app.admin import site as store_site
from sessions_app.admin.columns import readable
from sessions_app.web.common import render_page

# Derived rows are masked. The archive is not, and stars and names are private, so other tables are left out.
SHOWN_MODELS = (
    *(models.Session, models.Derived, models.AuditRow, models.Slot),
    *(models.Forgotten, models.Price, models.UserRule),
)


class HubAdminSite(admin.AdminSite):
    site_header = site_title = "dshviz"
    index_title = store_site.index_title
    enable_nav_sidebar = False  # the tables need the width


class ForEveryAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """A hub has only admins and members, so Django's finer permissions are not used."""

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    has_module_permission = has_add_permission = has_change_permission = has_delete_permission = has_view_permission


class MemberAdmin(ForEveryAdmin, UserAdmin):  # type: ignore[type-arg]
    list_display = ("username", "is_staff", "is_active", "last_login")
    list_filter = ("is_staff", "is_active")
    search_fields = ("username",)
    fieldsets = [(None, {"fields": ("username", "password", "is_active", "is_staff")})]
    add_fieldsets = ((None, {"classes": ("wide",), "fields": ("username", "password1", "password2")}),)
    add_form = forms.UserCreationForm

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Sessions belong to a name. If a member were deleted, the next one of that name would get their raw lines."""
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> tuple[str, ...]:
        """A name never changes, for the same reason. Admins cannot demote themselves, so one always remains."""
        if obj is None:
            return ()
        return ("username", "is_active", "is_staff") if obj == request.user else ("username",)


class TokenAdmin(ForEveryAdmin):
    list_display = ("name", "member", readable(Token, "created_at"), readable(Token, "used_at"))
    search_fields = ("name", "member__username")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Token, form: Any, change: bool) -> None:
        vars(obj)["text"] = tokens.issue(obj)

    def response_add(self, request: HttpRequest, obj: Token, post_url_continue: str | None = None) -> HttpResponse:
        return render_page(request, "hub/new_token.html", {"token": obj, "new_token": vars(obj)["text"]})


site = HubAdminSite(name="admin")
site.register(User, MemberAdmin)
site.register(Token, TokenAdmin)
for model, model_admin in store_site._registry.items():
    if issubclass(model, SHOWN_MODELS):
        site.register(model, type(model_admin))
