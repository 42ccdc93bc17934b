"""The API as a whole: its routers, its errors and its docs page."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.openapi.docs import DocsBase
from ninja.openapi.schema import OpenAPISchema

from dshviz import __version__
from sessions_app.api import analysis, audit, conversation, events, exports, files, library, session
from sessions_app.api.common import respond
from sessions_app.queries.errors import AmbiguousSessionError, BadRequestError, NoSuchSessionError

DESCRIPTION = """\
Times are ISO 8601 in UTC, durations are milliseconds, and what a log does not record is `null`.
A list takes `limit` and `cursor`, and goes on until its `next_cursor` is `null`.
`{id}` is a session's id or a unique prefix, and `source` decides between agents.
"""
ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"], "title": "Error"}
ERROR_RESPONSE = {
    "description": "400 for a bad parameter, 401 without the token, 404, or 409 for an ambiguous id",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
}


class Docs(DocsBase):
    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        return render(request, "api_docs.html", {"schema_url": self.get_openapi_url(api, kwargs)})


class Api(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """Every route fails in the same way, so none has to declare it."""
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"]["Error"] = ERROR
        for methods in schema["paths"].values():
            for operation in methods.values():
                operation["responses"]["default"] = ERROR_RESPONSE
        return schema


api = Api(title="dshviz", version=__version__, description=DESCRIPTION, urls_namespace="api", docs=Docs())
api.add_router("", library.router)
api.add_router("/sessions", analysis.router)
api.add_router("/sessions", files.router)
api.add_router("/sessions", audit.router)
api.add_router("/sessions", exports.router)
api.add_router("/sessions", conversation.router)
api.add_router("/sessions", events.router)
api.add_router("/sessions", session.router)  # last, because its route for a session matches any path


def _explain(request: HttpRequest, error: object) -> HttpResponse:
    if isinstance(error, AmbiguousSessionError):
        matches = [{"id": match.key, "source": match.source} for match in error.matches]
        return respond({"error": str(error), "matches": matches}, 409)
    if isinstance(error, ValidationError):
        return respond({"error": "; ".join(map(_fault, error.errors))}, 400)
    if isinstance(error, HttpError):
        return respond({"error": str(error)}, error.status_code)
    return respond({"error": str(error)}, 400 if isinstance(error, BadRequestError) else 404)


def _fault(fault: dict[str, Any]) -> str:
    """The place of a fault ends with the parameter's name, or for a list goes on to the item in it."""
    place = fault["loc"]
    name = next((place[at - 1] for at, part in enumerate(place) if isinstance(part, int)), place[-1])
    return f"{name}: {fault['msg']}"


for _error in (AmbiguousSessionError, BadRequestError, Http404, HttpError, NoSuchSessionError, ValidationError):
    api.add_exception_handler(_error, _explain)
