"""The route for failures that recur across sessions."""

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router

from sessions_app.api.common import TimeRangeIn, json_response, to_ms
from sessions_app.api.library import OriginIn
from sessions_app.queries.recurring_failures import FailureFilter
from sessions_app.serializers.common import Items
from sessions_app.serializers.failures import FailureOut, OwnerFailuresOut, failure_list, owner_list

router = Router(tags=["All sessions"])


class FailuresIn(OriginIn, TimeRangeIn):
    def failure_filter(self) -> FailureFilter:
        return FailureFilter(self.source, self.project, self.machine, to_ms(self.start), to_ms(self.end), self.owner)


@router.get("/failures", response=Items[FailureOut], summary="List recurring failures")
def failures(request: HttpRequest, params: Query[FailuresIn]) -> HttpResponse:
    """Errors that calls met in two sessions or more, those in the most sessions first."""
    body = failure_list(params.failure_filter(), params.cursor, params.limit)
    return json_response(params.keep_chosen_fields(body, FailureOut, "id"))


@router.get("/failures/owners", response=Items[OwnerFailuresOut], summary="Add up recurring failures by member")
def failures_by_owner(request: HttpRequest, params: Query[FailuresIn]) -> HttpResponse:
    """For a team hub. All members are on one page, the one with the most failed calls first."""
    return json_response(params.keep_chosen_fields(owner_list(params.failure_filter()), OwnerFailuresOut, "owner"))
