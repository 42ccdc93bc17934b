from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import ValidationError

from sessions_app.api import audit, library, session
from sessions_app.api.common import respond
from sessions_app.queries.paging import BadRequestError
from sessions_app.queries.sessions import AmbiguousSessionError, NoSuchSessionError

api = NinjaAPI(
    title="dshviz",
    description="Times are ISO 8601 in UTC, durations are milliseconds, and what a log does not record is null.",
    urls_namespace="api",
)
api.add_router("", library.router)
api.add_router("/sessions", audit.router)
api.add_router("/sessions", session.router)


def _explain(request: HttpRequest, error: object) -> HttpResponse:
    if isinstance(error, AmbiguousSessionError):
        matches = [{"id": match.key, "source": match.source} for match in error.matches]
        return respond({"error": str(error), "matches": matches}, 409)
    if isinstance(error, ValidationError):
        return respond({"error": "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors)}, 400)
    return respond({"error": str(error)}, 400 if isinstance(error, BadRequestError) else 404)


for _error in (AmbiguousSessionError, BadRequestError, Http404, NoSuchSessionError, ValidationError):
    api.add_exception_handler(_error, _explain)
