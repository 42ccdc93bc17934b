"""Put the API together: its routers, its error responses and its docs page."""

from itertools import takewhile
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.openapi.docs import DocsBase
from ninja.openapi.schema import OpenAPISchema

from dshviz import __version__
from sessions_app.api import (
    analysis,
    audit,
    compare,
    conversation,
    events,
    exports,
    failures,
    files,
    git,
    library,
    session,
)
from sessions_app.api.common import json_response
from sessions_app.queries.errors import AmbiguousSessionError, BadRequestError, NoSuchSessionError, NotOwnerError
from sessions_app.serializers.common import owner_out

DESCRIPTION = """\
Times are ISO 8601 in UTC, durations are milliseconds, and what a log does not record is `null`.
A list takes `limit` and `cursor`, and goes on until its `next_cursor` is `null`.
`{id}` is a session's id or a unique prefix, and `source` decides between agents. On a team hub it can be `OWNER:ID`.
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
        """Add the error response to every route, so that no route has to declare it."""
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"]["Error"] = ERROR
        for methods in schema["paths"].values():
            for operation in methods.values():
                operation["responses"]["default"] = ERROR_RESPONSE
        return schema


api = Api(title="dshviz", version=__version__, description=DESCRIPTION, urls_namespace="api", docs=Docs())
api.add_router("", library.router)
api.add_router("", failures.router)
api.add_router("", compare.router)
api.add_router("", git.router)
api.add_router("/sessions", git.session_router)
api.add_router("/sessions", analysis.router)
api.add_router("/sessions", files.router)
api.add_router("/sessions", audit.router)
api.add_router("/sessions", exports.router)
api.add_router("/sessions", conversation.router)
api.add_router("/sessions", events.router)
api.add_router("/sessions", session.router)  # last, because its route for a session matches any path


def _error_response(request: HttpRequest, error: object) -> HttpResponse:
    """Turn an error that the caller caused into JSON with the right status code."""
    if isinstance(error, AmbiguousSessionError):
        matches = [{"id": match.key, "source": match.source, **owner_out(match)} for match in error.matches]
        return json_response({"error": str(error), "matches": matches}, 409)
    if isinstance(error, ValidationError):
        return json_response({"error": "; ".join(map(_describe_invalid_parameter, error.errors))}, 400)
    if isinstance(error, HttpError):
        return json_response({"error": str(error)}, error.status_code)
    if isinstance(error, NotOwnerError):
        return json_response({"error": str(error)}, 403)
    return json_response({"error": str(error)}, 400 if isinstance(error, BadRequestError) else 404)


def _describe_invalid_parameter(error: dict[str, Any]) -> str:
    """Return "name: message" for one of pydantic's validation errors."""
    # The location ends with the parameter's name. For a list, the item's index and more parts follow the name.
    before_index = list(takewhile(lambda part: not isinstance(part, int), error["loc"]))
    return f"{before_index[-1]}: {error['msg']}"


_SESSION_ERRORS = (AmbiguousSessionError, NoSuchSessionError, NotOwnerError)
for _error in (*_SESSION_ERRORS, BadRequestError, Http404, HttpError, ValidationError):
    api.add_exception_handler(_error, _error_response)
