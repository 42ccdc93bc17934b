"""Load a session's runs, edits and claims in the order in which they happened, with those of its subagents."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from sessions_app.analysis.audit.records import FROM_SUBAGENT, Edit, ReplyClaim, Run, UnknownProgram
from sessions_app.db.sql import audit
from sessions_app.models import IdRange, Session, event_number_of, session_id_of
from sessions_app.transcript import Relation

HistoryItem = Run | Edit | ReplyClaim | UnknownProgram
# The audit reads only these fields of a session.
SESSION_FIELDS = (
    *("cwd", "status", "started_at", "updated_at", "parent", "relation", "spawned_by"),
    *("own_from", "event_count", "undone", "notices", "rules_changed"),
)


@dataclass
class Family:
    """A session with its subagents, their subagents, and so on."""

    session: Session
    subagents: list["Family"] = field(default_factory=list)

    def members(self) -> Iterator[Session]:
        """Yield the session and all subagents below it."""
        yield self.session
        for subagent in self.subagents:
            yield from subagent.members()

    def history(self, ids: IdRange, *, with_claims: bool = False) -> list[HistoryItem]:
        """Return the runs and edits in a range of the session, merged by time with those of its subagents.

        The runs and edits of undone turns are left out. With `with_claims`, all claims are included too.
        """
        own_items = [item for item in load_own_history(ids, with_claims=with_claims) if self._is_relevant(item)]
        timelines = [_with_sort_times(own_items, self.session.started_at)]
        for subagent in self.subagents:
            child = subagent.session
            if self._was_started_in(ids, child):
                items = subagent.history(child.own_ids)
                if with_claims:
                    items += audit.load_first_unknown_program(child.own_ids)
                timelines.append(_with_sort_times(items, child.started_at))
        return [item for _, item in heapq.merge(*timelines, key=itemgetter(0))]

    def _was_started_in(self, ids: IdRange, child: Session) -> bool:
        """Return whether a call in this range started the subagent, in a turn that was not undone."""
        first_id, last_id = ids
        if not child.spawned_by_id:
            # The starting call is unknown, so the subagent counts for the end of the session.
            return last_id == self.session.all_ids[1]
        is_in_range = first_id <= child.spawned_by_id <= last_id
        return is_in_range and not self.session.is_undone(event_number_of(child.spawned_by_id))

    def _is_relevant(self, item: HistoryItem) -> bool:
        """Return whether one of the session's own items belongs in its history."""
        # A subagent's log shows what it ran, so its report of a run is needed only when that log is missing.
        if isinstance(item, Run) and item.tool == FROM_SUBAGENT and self.subagents:
            return False
        return isinstance(item, ReplyClaim) or not self.session.is_undone(event_number_of(item.event_id))

    def event_number_for(self, row_id: int) -> int | None:
        """Return the number of the event in this session at which a row is shown.

        That is the row's own event, or for a subagent's row the call that started the subagent.
        """
        session_id = session_id_of(row_id)
        if session_id == self.session.pk:
            return event_number_of(row_id)
        for subagent in self.subagents:
            if any(member.pk == session_id for member in subagent.members()):
                call_id = subagent.session.spawned_by_id
                return event_number_of(call_id) if call_id else None
        return None


def load_own_history(ids: IdRange, *, with_claims: bool) -> list[HistoryItem]:
    """Return the items in a range of one session in log order, with undone turns and without subagents."""
    items: list[HistoryItem] = [*audit.load_edits(ids), *audit.load_runs(ids)]
    if with_claims:
        items += [*audit.load_claims(ids), *audit.load_first_unknown_program(ids)]
    return sorted(items, key=lambda item: (item.event_id, getattr(item, "position", 0)))


def _with_sort_times(items: Sequence[HistoryItem], started_at: int) -> Iterator[tuple[int, HistoryItem]]:
    """Pair each item with a time that never decreases, so that merging by time keeps each log's own order."""
    latest = 0
    for item in items:
        latest = max(latest, item.time or latest or started_at)
        yield latest, item


def load_families(sessions: Iterable[Session]) -> list[Family]:
    """Return each session with the subagents below it. Each level of subagents takes one query."""
    roots = [Family(session) for session in sessions]
    by_id = {root.session.pk: root for root in roots}
    parent_ids = list(by_id)
    while parent_ids:
        children = Session.objects.filter(relation=Relation.SUBAGENT, parent__in=parent_ids).only(*SESSION_FIELDS)
        parent_ids = []
        for child in children.order_by("started_at", "key"):
            if child.pk not in by_id:
                by_id[child.pk] = Family(child)
                parent_ids.append(child.pk)
            by_id[child.parent_id or 0].subagents.append(by_id[child.pk])
    return roots
