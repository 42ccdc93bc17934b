"""Load the calls and prompts of those rows of a comparison that are shown."""

from collections.abc import Sequence
from typing import NamedTuple

from sessions_app.models import Session, ToolCall
from sessions_app.queries.compare.actions import Action, Match
from sessions_app.queries.compare.runs import Comparison
from sessions_app.queries.sessions import call_status


class LoadedAction(NamedTuple):
    session: Session
    number: int
    prompt: str  # empty for a call
    call: ToolCall | None
    status: str  # of the call, which may be running or waiting now


class Row(NamedTuple):
    """One pair of actions, or a folded stretch of equal ones, which has no `a` and `b`."""

    positions: range
    match: Match
    a: LoadedAction | None = None
    b: LoadedAction | None = None

    @property
    def is_fold(self) -> bool:
        return len(self.positions) > 1


def load_rows(comparison: Comparison, wanted: Sequence[range]) -> list[Row]:
    """Return a row for each range of positions."""
    a, b = comparison.a.session, comparison.b.session
    pairs = {positions: comparison.differences.actions[positions.start] for positions in wanted if len(positions) == 1}
    ids = [a.row_id(pair.a.number) for pair in pairs.values() if pair.a]
    ids += [b.row_id(pair.b.number) for pair in pairs.values() if pair.b]
    calls = ToolCall.objects.in_bulk(ids)

    def load(session: Session, action: Action | None) -> LoadedAction | None:
        if action is None:
            return None
        call = calls.get(session.row_id(action.number))
        if call is None:
            return LoadedAction(session, action.number, action.subject, None, "")
        return LoadedAction(session, action.number, "", call, call_status(session, call))

    rows = []
    for positions in wanted:
        pair = pairs.get(positions)
        rows.append(
            Row(positions, pair.match, load(a, pair.a), load(b, pair.b)) if pair else Row(positions, Match.SAME)
        )
    return rows
