from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from sessions_app.web.common import pulse_token


@require_safe
def pulse(request: HttpRequest) -> HttpResponse:
    """Answer with a short text. A page loads its content again when this text differs from the last one."""
    return HttpResponse(pulse_token(), content_type="text/plain", headers={"Cache-Control": "no-store"})
