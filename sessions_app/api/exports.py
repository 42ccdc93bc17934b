"""The route that downloads a session as a file."""

from typing import Any, Literal

from django.http import FileResponse, HttpRequest
from ninja import Router

from sessions_app.exports import FORMATS, export
from sessions_app.queries.sessions import find_session

router = Router(tags=["One session"])
# A report has its style sheet inline, so this policy allows inline styles. The report's own policy is stricter.
SECURITY_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
FILE_RESPONSE: dict[str, Any] = {
    "description": "The file",
    "content": {form.media_type: {} for form in FORMATS.values()},
}


@router.get("/{path:id}/export", openapi_extra={"responses": {200: FILE_RESPONSE}})
def export_session(
    request: HttpRequest,
    id: str,
    format: Literal["html", "md", "json", "trace"] = "html",
    redact: bool = True,
    source: str | None = None,
) -> FileResponse:
    """A report, the conversation as Markdown, everything as JSON, or a trace for Perfetto.

    Secrets are masked unless `redact` is false, and the header `X-Masked-Secrets` says how many.
    """
    exported = export(find_session(id, source), format, redact=redact)
    response = FileResponse(
        exported.file, filename=exported.name, content_type=f"{FORMATS[format].media_type}; charset=utf-8"
    )
    response["Content-Security-Policy"] = SECURITY_POLICY
    response["Cache-Control"] = "no-store"
    if exported.masked is not None:
        response["X-Masked-Secrets"] = exported.masked
    return response
