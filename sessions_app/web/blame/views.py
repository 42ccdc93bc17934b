from itertools import groupby
from typing import NamedTuple

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from sessions_app.analysis.git.blame import WantedLine
from sessions_app.lib.file_identity import absolute, is_absolute
from sessions_app.lib.working_files import read_local_file, split_line_number
from sessions_app.models import Session
from sessions_app.queries.blame import MAX_PATH_LENGTH, Blame, Origin, Verdict, blame
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.projects import project_names
from sessions_app.web.common import handle_errors, render_page

PAGE_SIZE = 20


class Line(NamedTuple):
    """The line that the user asks about. If it is not known, `problem` says why."""

    wanted: WantedLine | None = None
    text: str = ""
    read_from: str = ""  # the file on disk, if the line was given by its number
    problem: str = ""


@require_safe
@handle_errors
def blame_page(request: HttpRequest) -> HttpResponse:
    """Show the prompts that changed `path`, or that wrote one line. That is given as `PATH:LINE`, or as `text`."""
    given = request.GET.get("path", "").strip().strip('"')  # Windows copies a path with quotes around it
    if len(given) > MAX_PATH_LENGTH:
        raise BadRequestError(_("The path is too long."))
    path, number = split_line_number(given)
    if not path:
        return render_page(request, "blame.html", {"result": None})
    text = request.GET.get("text", "").strip()
    line = Line()
    if text:
        line = Line(WantedLine([text], 0), text)
    elif number is not None:
        line = _line_on_disk(path, number)
    result = blame(line.read_from or path, line.wanted, request.GET.get("cursor"), PAGE_SIZE)
    context = {
        "path": path,
        "number": number,
        "line": line,
        "result": result,
        "cards": _cards(result),
        "message": line.problem or _why_no_line(result.verdict),
        "project_names": project_names(),
    }
    return render_page(request, "blame.html", context)


def _line_on_disk(path: str, number: int) -> Line:
    """Read a line of a file that a session on this machine has changed.

    With a token, other people can use the site. They may see the store, but not the server's files.
    """
    origins = [] if settings.TOKEN or settings.IS_HUB else blame(path, None, None, PAGE_SIZE).page.items
    local_paths = [origin.path for origin in origins if not origin.session.machine]
    candidates = [absolute(path, "")] if local_paths and is_absolute(path) else dict.fromkeys(local_paths)
    for candidate in candidates:
        if lines := read_local_file(candidate):
            if not 1 <= number <= len(lines):
                problem = _("There is no line %(number)s: the last one is %(last)s.")
                return Line(read_from=candidate, problem=problem % {"number": number, "last": len(lines)})
            return Line(WantedLine(lines, number - 1), lines[number - 1].strip(), candidate)
    return Line(problem=_("The file cannot be read here. Paste the text of the line."))


def _cards(result: Blame) -> list[tuple[Session, list[Origin]]]:
    """Put a session's consecutive prompts on one card. Each edit of a line has a card of its own."""
    origins = result.page.items
    if result.verdict is Verdict.LINE:
        return [(origin.session, [origin]) for origin in origins]
    return [(session, list(members)) for session, members in groupby(origins, lambda origin: origin.session)]


def _why_no_line(verdict: Verdict) -> str:
    messages = {
        Verdict.LINE_NOT_FOUND: _(
            "No recorded edit wrote this line. A person, a shell command or a formatter may have."
        ),
        Verdict.LINE_TOO_COMMON: _("This line is too common to tell which edit wrote it."),
    }
    return messages.get(verdict, "")
