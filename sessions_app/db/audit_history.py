"""A session's runs, edits and claims in the order in which they happened, with those of its subagents."""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

from sessions_app.analysis.audit.records import FROM_SUBAGENT, Edit, ReplyClaim, Run, UnknownProgram
from sessions_app.db.sqlite import audit
from sessions_app.db.sqlite.audit import Ids
from sessions_app.models import EVENT_BITS, Session, number_of
from sessions_app.transcript import Relation

Item = Run | Edit | ReplyClaim | UnknownProgram
# All that the audit reads of a session's row.
SESSION_FIELDS = (
    *("cwd", "status", "started_at", "updated_at", "parent", "relation", "spawned_by"),
    *("own_from", "event_count", "undone", "notices", "rules_changed"),
)


@dataclass
class Family:
    """A session with its subagents, to any depth."""

    session: Session
    subagents: list["Family"] = field(default_factory=list)

    def members(self) -> Iterator[Session]:
        yield self.session
        for subagent in self.subagents:
            yield from subagent.members()

    def history(self, ids: Ids, *, with_claims: bool = False) -> list[Item]:
        """For a stretch of the session. Turns that were taken back are left out, except for their claims."""
        session = self.session
        own = [item for item in own_history(ids, with_claims=with_claims) if self._counts(item)]
        streams = [_with_times(own, session.started_at)]
        for subagent in self.subagents:
            child = subagent.session
            spawned_in_stretch = (
                ids[0] <= child.spawned_by_id <= ids[1] if child.spawned_by_id else ids[1] == session.all_ids[1]
            )
            if spawned_in_stretch and not session.is_undone(number_of(child.spawned_by_id or 0)):
                items = subagent.history(child.own_ids)
                items += audit.first_unknown_program(child.own_ids) if with_claims else []
                streams.append(_with_times(items, child.started_at))
        return [item for _, item in heapq.merge(*streams, key=itemgetter(0))]

    def _counts(self, item: Item) -> bool:
        # A subagent's own log shows what it ran, so its word is needed only where that log is absent.
        if isinstance(item, Run) and item.tool == FROM_SUBAGENT and self.subagents:
            return False
        return isinstance(item, ReplyClaim) or not self.session.is_undone(number_of(item.event_id))

    def event_here(self, row_id: int) -> int | None:
        """The number of a row's event or, for a subagent's row, of the call that started that subagent."""
        session_id = row_id >> EVENT_BITS
        if session_id == self.session.pk:
            return number_of(row_id)
        for subagent in self.subagents:
            if any(member.pk == session_id for member in subagent.members()):
                return number_of(subagent.session.spawned_by_id or 0) or None
        return None


def own_history(ids: Ids, *, with_claims: bool) -> list[Item]:
    items: list[Item] = [*audit.edits(ids), *audit.runs(ids)]
    if with_claims:
        items += [*audit.claims(ids), *audit.first_unknown_program(ids)]
    return sorted(items, key=lambda item: (item.event_id, getattr(item, "position", 0)))


def _with_times(items: Sequence[Item], start: int) -> Iterator[tuple[int, Item]]:
    """Times that never fall, so that merging keeps each log's own order."""
    latest = 0
    for item in items:
        latest = max(latest, item.time or latest or start)
        yield latest, item


def families_of(sessions: Iterable[Session]) -> list[Family]:
    families = [Family(session) for session in sessions]
    known = {family.session.pk: family for family in families}
    level: Mapping[int, Family] = dict(known)
    while level:
        children = Session.objects.filter(relation=Relation.SUBAGENT, parent__in=level).only(*SESSION_FIELDS)
        new = {}
        for child in children.order_by("started_at", "key"):
            if child.pk not in known:
                known[child.pk] = new[child.pk] = Family(child)
            level[child.parent_id or 0].subagents.append(known[child.pk])
        level = new
    return families
