import re
from itertools import groupby

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from sessions_app.formatting import times
from sessions_app.lib.working_files import split_line_number
from sessions_app.models import Session
from sessions_app.queries.blame import has_history
from sessions_app.queries.filters import sessions_to_search
from sessions_app.queries.git import commits_with_hash
from sessions_app.queries.ranking import Rank, Sort
from sessions_app.queries.search import EventFilter, Hit, Search
from sessions_app.queries.sessions import find_session
from sessions_app.queries.stored_sessions import queryset_of
from sessions_app.queries.terms import SearchQuery
from sessions_app.web.common import handle_errors, render_page
from sessions_app.web.filters import checked_time_range, filter_choices

HITS_PER_PAGE = 60
MAX_HITS_PER_SESSION = 5
FILE_PATH = re.compile(r"\S*[./\\][\w-]+(?::\d+)*")


@require_safe
@handle_errors
def search_page(request: HttpRequest) -> HttpResponse:
    """Show the events that match `q`, grouped by session. The `session` parameter limits the search to one."""
    params = request.GET
    query = SearchQuery(params.get("q", ""))
    # Links name the session's agent as `source`. The form uses another name, because its `source` is a filter.
    session_agent = params.get("session_agent") or params.get("source")
    only_session = find_session(params["session"], session_agent) if params.get("session") else None
    if only_session:
        sessions = queryset_of(only_session)
    else:
        sessions = sessions_to_search(None, params.get("source"), params.get("project"), None, params.get("owner"))
    start, end = checked_time_range(request)
    sort = Sort.NEWEST if params.get("sort") == Sort.NEWEST else Sort.RELEVANCE
    search = Search(query, sessions, EventFilter(params.getlist("kind"), start, end), inherited=bool(only_session))
    results = search.page(params.get("cursor"), HITS_PER_PAGE, sort, None if only_session else MAX_HITS_PER_SESSION)
    hits_by_rank = groupby(results.items, lambda hit: hit.rank)
    context = {
        "query": query,
        "results": results,
        "totals": search.totals(results.items),
        "sections": [(_heading(rank), _by_session(list(hits))) for rank, hits in hits_by_rank],
        **({} if only_session or params.get("cursor") else _direct_answers(params.get("q", "").strip())),
        "sort": sort,
        "only_session": only_session,
        "start": _date_and_time_fields(start, whole_day="00:00"),
        "end": _date_and_time_fields(end, whole_day="23:59"),
    }
    return render_page(request, "search.html", context | filter_choices(request))


def _direct_answers(text: str) -> dict[str, object]:
    """Return the commits that the query names by their hash, and the query itself if it names a changed file."""
    is_changed_file = FILE_PATH.fullmatch(text) and has_history(split_line_number(text)[0])
    return {"commits": commits_with_hash(text), "changed_file": text if is_changed_file else ""}


def _by_session(hits: list[Hit]) -> list[tuple[Session, list[Hit]]]:
    return [(session, list(session_hits)) for session, session_hits in groupby(hits, lambda hit: hit.session)]


def _heading(rank: Rank) -> str:
    """Return the words that explain why these hits come together. The order by time needs none."""
    headings = {
        Rank(has_phrase=True, is_message=True): _("Exact phrase in prompts and replies"),
        Rank(has_phrase=True, is_message=False): _("Exact phrase in tools and other events"),
        Rank(has_phrase=False, is_message=True): _("All words in prompts and replies"),
        Rank(has_phrase=False, is_message=False): _("All words in tools and other events"),
        Rank(is_message=True): _("In prompts and replies"),
        Rank(is_message=False): _("In tools and other events"),
    }
    return headings.get(rank, "")


def _date_and_time_fields(ms: int | None, whole_day: str) -> tuple[str, str]:
    """Return the form's date and time of day. The time stays empty if the date alone means the same."""
    time_of_day = times.stamp(ms, "%H:%M")
    return times.stamp(ms, "%Y-%m-%d"), "" if time_of_day == whole_day else time_of_day
