"""The list of a session's views, and the page that shows one of them."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from sessions_app.web.common import handle_errors, is_fragment, render_page
from sessions_app.web.session import (
    approvals,
    audit,
    files,
    flow,
    header,
    inspector,
    raw,
    reasoning,
    sidebar,
    story,
    summary,
    timeline,
    todos,
    tokens,
)
from sessions_app.web.session.frame import Context, Frame

# The key is the view's name in URLs and the name of its template. The Summary has no name in URLs.
VIEWS: dict[str, Callable[[Frame], Context]] = {
    "": summary.context,
    "story": story.context,
    "timeline": timeline.context,
    "flow": flow.context,
    "files": files.context,
    "reasoning": reasoning.context,
    "todos": todos.context,
    "approvals": approvals.context,
    "tokens": tokens.context,
    "audit": audit.context,
    "raw": raw.context,
}


@require_safe
@ensure_csrf_cookie
@handle_errors
def session_page(request: HttpRequest, key: str, view: str = "") -> HttpResponse:
    frame = Frame.from_request(request, key, view, old_numbers=True)
    context = frame.context() | VIEWS[view](frame)
    if not is_fragment(request):
        context |= header.context(frame, wait_for_minimap=False) | sidebar.context(frame)
        context["inspector_html"] = inspector.render_inspector(frame)
    return render_page(request, f"session/{view or 'summary'}.html", context)
