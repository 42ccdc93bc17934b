"""The workspace's settings: Codex's model, effort and permissions, and the quick actions."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.preferences import (
    SELECTABLE_PERMISSIONS,
    QuickAction,
    built_in_actions,
    load_preferences,
    quick_actions,
)
from dshviz.workspace.runs.availability import check_codex
from dshviz.workspace.web.actions import action
from dshviz.workspace.web.common import page_view
from dshviz.workspace.web.fields import text_field, text_fields
from dshviz.workspace.web.page_context import live_context
from sessions_app.web.common import render_page


@page_view
def page(request: HttpRequest) -> HttpResponse:
    availability = check_codex()
    preferences = load_preferences()
    efforts = [effort for model in availability.models for effort in model.efforts]
    context = {
        "preferences": preferences,
        "models": availability.models,
        "efforts": list(dict.fromkeys(filter(None, [*efforts, preferences.effort]))),
        "error": availability.error,
        "permission_modes": SELECTABLE_PERMISSIONS,
        "quick_actions": quick_actions(),
    }
    return render_page(request, "workspace/settings.html", live_context() | context)


@action
def save(request: HttpRequest) -> None:
    fields = request.POST
    if fields.get("permissions") not in SELECTABLE_PERMISSIONS:
        raise WorkspaceError(_("Choose what Codex may do."))
    rows = zip(text_fields(fields, "name"), text_fields(fields, "prompt"), strict=False)
    actions = [QuickAction(name, prompt) for name, prompt in rows if name or prompt]
    if not all(name and prompt for name, prompt in actions):
        raise WorkspaceError(_("Each quick action needs a name and a prompt."))
    preferences = load_preferences()
    # Another provider's models are not in Codex's list, so their names are typed.
    preferences.model = text_field(fields, "other_model") or text_field(fields, "model")
    preferences.effort = text_field(fields, "effort")
    preferences.permissions = fields["permissions"]
    preferences.quick_actions = None if actions == built_in_actions() else actions
    preferences.save()
