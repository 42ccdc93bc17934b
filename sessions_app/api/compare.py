"""The route that compares two runs."""

from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router

from sessions_app.api.common import Paging, json_response
from sessions_app.queries.compare.runs import compare_runs
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.sessions import find_session
from sessions_app.serializers.compare import ComparisonOut, comparison_out

router = Router(tags=["All sessions"])


class CompareIn(Paging):
    a: str = Field("", description="The first session's id, or a unique prefix. It is required.")
    b: str = Field("", description="The second session's. It is required.")
    a_source: str | None = Field(None, description="Decides between agents that share the id `a`.")
    b_source: str | None = None
    fold: bool = Field(True, description="Give the middle of a long equal stretch as one item with a `count`.")
    files_cursor: str | None = Field(None, description="The `next_cursor` of `files`. `cursor` is that of `actions`.")


@router.get("/compare", response=ComparisonOut, summary="Compare two runs")
def compare(request: HttpRequest, params: Query[CompareIn]) -> HttpResponse:
    """Both sessions, their actions lined up, and how their changes to each file differ."""
    if not (params.a and params.b):
        raise BadRequestError("Give the ids of two sessions, as a and b.")
    comparison = compare_runs(find_session(params.a, params.a_source), find_session(params.b, params.b_source))
    body = comparison_out(
        comparison, limit=params.limit, cursor=params.cursor, files_cursor=params.files_cursor, fold=params.fold
    )
    return json_response(body)
