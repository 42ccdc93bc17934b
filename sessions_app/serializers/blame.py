"""The JSON that says which edits, prompts and reasoning produced a file or a line."""

from typing_extensions import TypedDict

from sessions_app.analysis.git.blame import Effect, WantedLine
from sessions_app.formatting.links import event_url
from sessions_app.lib.working_files import find_working_file
from sessions_app.models import Event, Session
from sessions_app.queries.blame import Origin, Verdict, blame
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.events import text_of
from sessions_app.serializers.common import WithOwner, iso_time, owner_out
from sessions_app.transcript import Operation

MAX_QUOTE_LENGTH = 600
MESSAGES = {
    Verdict.LINE_NOT_FOUND: "No recorded edit wrote this line. A person, a shell command or a formatter may have.",
    Verdict.LINE_TOO_COMMON: "This line and those around it are too common to tell which edit wrote it.",
    Verdict.FILE_NOT_FOUND: "No session has changed this file. Changes that shell commands made are not recorded.",
    Verdict.EMPTY_STORE: "There are no sessions yet. Import some with: dshviz ingest",
}
NOT_ON_DISK = "The file cannot be read on this machine, so the text of that line is not known."


class Quote(TypedDict):
    """The start of a prompt, or the end of the reasoning."""

    kind: str
    text: str
    event: int
    link: str


class BlameItem(WithOwner):
    """One edit of a line or, for a file, all edits of one prompt. `event` is the call that made the last of them."""

    session_id: str
    source: str
    machine: str | None
    title: str | None
    time: str | None
    path: str  # it differs for a worktree, another clone or an earlier name
    operation: Operation
    effect: Effect | None  # only for a line
    undone: bool  # the user took the turn back, which may or may not have restored the file
    edits: int
    added: int
    removed: int
    event: int
    link: str
    prompt: Quote | None
    parent_prompt: Quote | None  # for a subagent's edit: what the user asked of its parent
    reasoning: Quote | None  # its `kind` is "reply" if the agent said something after its last reasoning
    next_commit: str | None  # the hash of the next commit that the session made


class BlameOut(TypedDict):
    path: str
    line: int | None
    text: str | None  # of the line
    found: Verdict
    message: str | None  # why there is no better answer
    items: list[BlameItem]
    next_cursor: str | None
    total: int


def blame_out(
    path: str, lines: list[str], line: int | None, cursor: str | None, limit: int, top_folder: str = ""
) -> BlameOut:
    """Answer for a file or, if `line` is given, for that one of `lines`, counted from 1. It reads no file."""
    if not path.strip():
        raise BadRequestError("The path is empty.")
    if line is not None and not 1 <= line <= len(lines):
        raise BadRequestError(f"There is no line {line}: the last one is {len(lines)}.")
    result = blame(path, WantedLine(lines, line - 1) if line else None, cursor, limit, top_folder)
    return BlameOut(
        path=path,
        line=line,
        text=lines[line - 1].rstrip()[:MAX_QUOTE_LENGTH] if line else None,
        found=result.verdict,
        message=MESSAGES.get(result.verdict),
        items=[_origin_out(origin) for origin in result.page.items],
        next_cursor=result.page.next_cursor,
        total=result.total,
    )


def blame_on_disk(given: str, cursor: str | None, limit: int) -> BlameOut:
    """Answer for `PATH` or `PATH:LINE` as a user of this machine means it. The line's text is read from the file."""
    file = find_working_file(given)
    lines = None if file.line is None else file.read_lines()
    line = None if lines is None else file.line
    answer = blame_out(file.path, lines or [], line, cursor, limit, file.top_folder)
    if file.line is not None and lines is None:
        answer["line"] = file.line
        answer["message"] = answer["message"] or NOT_ON_DISK
    return answer


def _origin_out(origin: Origin) -> BlameItem:
    session = origin.session
    change = origin.change
    return BlameItem(
        session_id=session.key,
        source=session.source,
        **owner_out(session),
        machine=session.machine or None,
        title=session.shown_title or None,
        time=iso_time(change.time),
        path=origin.path,
        operation=Operation(change.operation),
        effect=origin.effect,
        undone=origin.undone,
        edits=origin.edits,
        added=origin.added,
        removed=origin.removed,
        event=change.call.event_number,
        link=event_url(session, change.call.event_number),
        prompt=_quote(session, origin.prompt),
        parent_prompt=_quote(origin.parent or session, origin.parent_prompt),
        reasoning=_quote(session, origin.reasoning, from_end=True),
        next_commit=origin.commit.hash or None if origin.commit else None,
    )


def _quote(session: Session, event: Event | None, *, from_end: bool = False) -> Quote | None:
    if event is None:
        return None
    text = text_of(event).strip()
    if len(text) > MAX_QUOTE_LENGTH:
        text = f"…{text[-MAX_QUOTE_LENGTH:]}" if from_end else f"{text[:MAX_QUOTE_LENGTH]}…"
    return Quote(kind=event.kind, text=text, event=event.event_number, link=event_url(session, event.event_number))
