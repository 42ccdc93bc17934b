from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from sessions_app.db.rules import load_rulebook
from sessions_app.formatting import compare as words
from sessions_app.formatting.links import with_query
from sessions_app.models import Session
from sessions_app.queries.compare.alignment import Pair, fold_equal_rows, single_rows
from sessions_app.queries.compare.changes import FileMatch, FilePair
from sessions_app.queries.compare.rows import load_rows
from sessions_app.queries.compare.runs import Comparison, compare_runs
from sessions_app.queries.errors import AmbiguousSessionError, NoSuchSessionError
from sessions_app.queries.paging import numbered_page
from sessions_app.queries.sessions import find_session
from sessions_app.queries.stored_sessions import has_sessions
from sessions_app.web.common import View, int_param, render_page
from sessions_app.web.compare.word_marks import line_html

SIDES = ("a", "b")
ROWS_PER_PAGE = 150
FILES_PER_PAGE = 15
MAX_LINE_ROWS = 400
MAX_ROWS_OPEN_AT_FIRST = 24


class LineRows(NamedTuple):
    """The first rows of a file's changed lines. A row is a pair of lines, or the number of folded equal ones."""

    rows: list[Pair[str] | int]
    left_out: int


def _with_comparison(view: Callable[[HttpRequest, Comparison], HttpResponse]) -> View:
    """Give a view the comparison that the address names, or explain what is wrong with the address."""

    @require_safe
    @wraps(view)
    def wrapper(request: HttpRequest) -> HttpResponse:
        sessions: list[Session] = []
        for side in SIDES:
            key = request.GET.get(side, "").strip()
            try:
                sessions += [find_session(key, request.GET.get(f"{side}_source"))] if key else []
            except NoSuchSessionError:
                return _choice_page(request, side, _("No session has the id “%(id)s”") % {"id": key[:200]}, 404)
            except AmbiguousSessionError as error:
                return _choice_page(request, side, _("More than one session has an id like that"), 409, error.matches)
        if len(sessions) < len(SIDES):
            title = _("Pick a second session to compare") if sessions else _("Pick two sessions to compare")
            return _choice_page(request, "b" if request.GET.get("a") else "a", title, 200)
        return view(request, compare_runs(*sessions))

    return wrapper


def _choice_page(
    request: HttpRequest, side: str, title: str, status: int, matches: list[Session] | None = None
) -> HttpResponse:
    """Ask for the session of one side. The other side is kept."""
    other_key = request.GET.get("b" if side == "a" else "a")
    context = {
        "title": title,
        "side": side,
        "is_store_empty": not has_sessions(),
        "matches": matches or [],
        "pick_url": with_query(reverse("sessions"), compare=other_key),
    }
    return render_page(request, "compare/choice.html", context, status)


@_with_comparison
def compare_page(request: HttpRequest, comparison: Comparison) -> HttpResponse:
    """Show two runs side by side: their facts, their files and their actions."""
    differences = comparison.differences
    page = numbered_page(int_param(request, "page") or 1, len(differences.folded_rows), ROWS_PER_PAGE)
    files_page = numbered_page(int_param(request, "files") or 1, len(differences.files), FILES_PER_PAGE)
    files = differences.files[files_page.rows]
    first_lines = _line_rows(files[0]) if files and files[0].match == FileMatch.DIFFERENT else None
    context = {
        "facts": words.compared_facts(comparison),
        "page": page,
        "files_page": files_page,
        "files": files,
        "line_html": line_html,
        "first_lines": first_lines if first_lines and len(first_lines.rows) <= MAX_ROWS_OPEN_AT_FIRST else None,
        **_rows_context(request, comparison, differences.folded_rows[page.rows]),
    }
    return render_page(request, "compare/page.html", context)


@_with_comparison
def folded_actions(request: HttpRequest, comparison: Comparison) -> HttpResponse:
    """Give the rows that replace a fold. A long fold opens one page at a time, and leaves a shorter fold."""
    end = int_param(request, "end", len(comparison.differences.actions)) or 0
    start = int_param(request, "start", end) or 0
    middle = min(start + ROWS_PER_PAGE, end)
    wanted = [positions for positions in (*single_rows(start, middle), range(middle, end)) if positions]
    return render_page(request, "compare/actions.html", _rows_context(request, comparison, wanted))


@_with_comparison
def file_lines(request: HttpRequest, comparison: Comparison) -> HttpResponse:
    """Give the lines that each run changed in one file."""
    file = next((file for file in comparison.differences.files if file.path == request.GET.get("path")), None)
    if file is None:
        raise Http404
    return render_page(request, "compare/lines.html", {"file": file, "lines": _line_rows(file), "line_html": line_html})


def _rows_context(request: HttpRequest, comparison: Comparison, wanted: list[range]) -> dict[str, Any]:
    rules = load_rulebook()
    pair_params = {name: request.GET.get(name) for name in ("a", "b", "a_source", "b_source")}
    return {
        "comparison": comparison,
        "rows": load_rows(comparison, wanted),
        "words": words,
        "describe": lambda action: words.describe_action(action, rules),
        "part_url": lambda route, **params: with_query(reverse(route), **pair_params, **params),
    }


def _line_rows(file: FilePair) -> LineRows:
    pairs = file.aligned_lines()
    if file.match == FileMatch.DIFFERENT:
        ranges = fold_equal_rows([left == right for left, right in pairs])
    else:
        ranges = single_rows(0, len(pairs))
    shown = ranges[:MAX_LINE_ROWS]
    rows = [pairs[positions.start] if len(positions) == 1 else len(positions) for positions in shown]
    return LineRows(rows, len(pairs) - sum(map(len, shown)))
