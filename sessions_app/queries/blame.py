"""Lead from a file, or from a line of it, to the edits, prompts and reasoning that produced it."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Count, F, Max, OuterRef, Q, QuerySet, Subquery, Sum, Window
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce

from sessions_app.analysis.git.blame import Effect, WantedLine
from sessions_app.lib.file_identity import absolute
from sessions_app.models import EVENT_BITS, MAX_EVENT_NUMBER, Commit, Event, FileChange, Session, ToolCall
from sessions_app.queries.events import texts_by_id
from sessions_app.queries.file_copies import find_copies
from sessions_app.queries.paging import Page, decode_cursor, encode_cursor
from sessions_app.queries.stored_sessions import has_sessions
from sessions_app.transcript import CallStatus, Kind, Relation

MAX_PATH_LENGTH = 4096
MAX_DIFFS_READ = 200  # the newest of the diffs that may hold a line


class Verdict(StrEnum):
    """What the answer lists, or why it lists nothing."""

    LINE = "line"  # the edits that wrote the line, the likeliest first
    FILE = "file"  # the prompts that changed the file, newest first
    LINE_NOT_FOUND = "line_not_found"  # as FILE, because no edit wrote the line
    LINE_TOO_COMMON = "line_too_common"  # as FILE, because neither the line nor its neighbours tell which edit it was
    FILE_NOT_FOUND = "file_not_found"
    EMPTY_STORE = "empty_store"


@dataclass
class Origin:
    """An edit of the file, with what led to it. In a file's history it is the last edit of its prompt."""

    change: FileChange
    edits: int
    added: int
    removed: int
    effect: Effect | None = None
    prompt: Event | None = None
    reasoning: Event | None = None  # or else what the agent said before the edit
    parent: Session | None = None  # of a subagent
    parent_prompt: Event | None = None  # what the user asked of that parent
    commit: Commit | None = None  # the session's next commit

    @property
    def session(self) -> Session:
        return self.change.session

    @property
    def path(self) -> str:
        return absolute(self.change.path, self.session.cwd)

    @property
    def undone(self) -> bool:
        return self.session.is_undone(self.change.event_number)


@dataclass
class Blame:
    verdict: Verdict
    page: Page[Origin]
    total: int = 0


def blame(path: str, line: WantedLine | None, cursor: str | None, limit: int, top_folder: str = "") -> Blame:
    """Return the edits that wrote the line or, without one, the prompts that changed the file."""
    start = max(decode_cursor(cursor, int)[0], 0) if cursor else 0
    copies = find_copies(path, top_folder)
    origins = _edits_of_line(copies.same_project, line) if line else []
    if line and line.is_unique and not origins and line.distinctive_lines:
        # A clone may have any name. The same line with the same neighbour shows that it is the same file.
        origins = _edits_of_line(copies.other_projects, line, min_agreeing=2)
    if origins:
        verdict, total = Verdict.LINE, len(origins)
        origins = origins[start : start + limit]
    else:
        origins, total = _history(copies.same_project, start, limit)
        verdict = _verdict_of_history(line, total)
    _add_causes(origins)
    return Blame(verdict, Page(origins, encode_cursor(start + limit) if start + limit < total else None), total)


def has_history(path: str) -> bool:
    """Return whether a session changed the file."""
    return _made_changes(find_copies(path).same_project).exists()


def _verdict_of_history(line: WantedLine | None, total: int) -> Verdict:
    if not total:
        return Verdict.FILE_NOT_FOUND if has_sessions() else Verdict.EMPTY_STORE
    if not line:
        return Verdict.FILE
    return Verdict.LINE_NOT_FOUND if line.hashes else Verdict.LINE_TOO_COMMON


def _made_changes(keys: set[str]) -> QuerySet[FileChange]:
    """Return the changes to these paths, without those that failed and those that a fork copied."""
    first_own_id = F("session_id").bitleftshift(EVENT_BITS) + F("session__own_from")
    return FileChange.objects.filter(reversed_key__in=keys, call__status=CallStatus.OK, pk__gte=first_own_id)


def _load_changes(ids: list[int]) -> dict[int, FileChange]:
    return FileChange.objects.select_related("call", "session").defer("line_hashes").in_bulk(ids)


def _history(keys: set[str], start: int, limit: int) -> tuple[list[Origin], int]:
    """Return one page of the turns that changed these paths, and the number of all of them."""
    by_turn = _made_changes(keys).values_list(Coalesce("call__turn_id", "call_id"))
    sums = by_turn.annotate(last=Max("pk"), at=Max(Coalesce("time", 0)), edits=Count("pk"))
    sums = sums.annotate(Sum("added"), Sum("removed")).annotate(total=Window(Count("*")))
    rows = list(sums.order_by("-at", "-last")[start : start + limit])
    changes = _load_changes([row[1] for row in rows])
    origins = [Origin(changes[last], edits, added, removed) for _, last, _, edits, added, removed, _ in rows]
    return origins, rows[0][-1] if rows else by_turn.distinct().count()


def _edits_of_line(keys: set[str], line: WantedLine, min_agreeing: int = 0) -> list[Origin]:
    """Return the edits that added the line. The one that is likeliest to be its origin comes first."""
    if not line.hashes:
        return []
    may_hold = Q(Q(line_hashes=None), *(Q(line_hashes__contains=hash) for hash in line.hashes), _connector=Q.OR)
    candidates = _made_changes(keys).filter(may_hold, added__gt=0).order_by(F("time").desc(nulls_last=True), "-pk")
    ids = list(candidates.values_list("pk", flat=True)[:MAX_DIFFS_READ])
    diffs = texts_by_id(ids)
    matches = {pk: match for pk in ids if (match := line.match(diffs[pk])) and match.agreeing >= min_agreeing}
    changes = _load_changes(list(matches))
    origins = [Origin(changes[pk], 1, changes[pk].added, changes[pk].removed, matches[pk].effect) for pk in matches]

    def unlikeliness(origin: Origin) -> tuple[bool, bool, int]:
        agreeing = 0 if line.is_unique else matches[origin.change.pk].agreeing
        return origin.undone, origin.effect is Effect.MOVED, -agreeing

    return sorted(origins, key=unlikeliness)


def _add_causes(origins: list[Origin]) -> None:
    """Load the prompt and the reasoning before each edit, and the commit after it."""
    start_of_session = OuterRef("session_id") * (1 << EVENT_BITS)
    later_commits = Commit.objects.filter(
        event__id__gte=OuterRef("pk"), event__id__lte=start_of_session + MAX_EVENT_NUMBER, counted=True
    )
    calls = ToolCall.objects.filter(pk__in=[origin.change.call_id for origin in origins])
    rows = calls.values_list(
        "pk",
        Subquery(later_commits.order_by("event", "pk").values("pk")[:1]),
        *(
            Subquery(_events_with_text(kind, first_id, OuterRef("pk")).values("pk")[:1])
            for kind, first_id in (
                (Kind.PROMPT, start_of_session),
                (Kind.REASONING, OuterRef("turn_id")),
                (Kind.REPLY, OuterRef("turn_id")),
            )
        ),
    )
    ids_by_call = {call_id: (commit_id, event_ids) for call_id, commit_id, *event_ids in rows}
    commits = Commit.objects.in_bulk({commit_id for commit_id, _ in ids_by_call.values() if commit_id})
    events = Event.objects.in_bulk({pk for _, event_ids in ids_by_call.values() for pk in event_ids if pk})
    for origin in origins:
        commit_id, event_ids = ids_by_call.get(origin.change.call_id, (None, [None] * 3))
        origin.commit = commits.get(commit_id)
        origin.prompt, thought, said = map(events.get, event_ids)
        # What the agent thought or said last is nearest to the edit. Reasoning of the same step says more.
        is_said_later = said and (not thought or (said.step_id or 0) > (thought.step_id or 0))
        origin.reasoning = said if is_said_later else thought
        session = origin.session
        if session.relation == Relation.SUBAGENT and session.parent and session.spawned_by_id:
            origin.parent = session.parent
            prompts = _events_with_text(Kind.PROMPT, session.parent.all_ids[0], session.spawned_by_id)
            origin.parent_prompt = prompts.first()


def _events_with_text(kind: Kind, first_id: int | Combinable, last_id: int | Combinable) -> QuerySet[Event]:
    """Return the range's events of this kind that have a text, the last first. Some agents hide their reasoning."""
    return Event.objects.filter(kind=kind, pk__gte=first_id, pk__lte=last_id).exclude(body=b"").order_by("-pk")
