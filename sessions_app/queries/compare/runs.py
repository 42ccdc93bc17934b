"""Load two runs and compare them."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from sessions_app.analysis.cost.totals import Charge, Cost
from sessions_app.lib.sums import sum_known
from sessions_app.models import Session, Turn, Usage
from sessions_app.queries.compare.actions import Action, ActionPair, Match, align_actions, load_actions
from sessions_app.queries.compare.alignment import fold_equal_rows
from sessions_app.queries.compare.changes import FilePair, load_changes, pair_files
from sessions_app.queries.costs import range_cost, total_cost
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.sessions import subagents_by_parent
from sessions_app.transcript import FAILED_STATUSES, Relation


class Figures(NamedTuple):
    """What a run took, without its subagents."""

    working_ms: int | None
    tokens: int | None
    cost: Cost
    tool_calls: int
    failed_tool_calls: int


class Run(NamedTuple):
    session: Session
    subagents: list[Session]
    figures: Figures


@dataclass
class Differences:
    """How two runs' actions and files differ."""

    actions: list[ActionPair]
    files: list[FilePair]

    def __post_init__(self) -> None:
        is_same = [pair.match == Match.SAME for pair in self.actions]
        self.first_difference = is_same.index(False) if False in is_same else None
        self.folded_rows = fold_equal_rows(is_same)
        self.counts = Counter(pair.match for pair in self.actions)


class Comparison(NamedTuple):
    a: Run
    b: Run
    differences: Differences
    fork: Session | None  # the run that is a fork of the other
    since_fork: bool  # the figures of both runs leave out the history that they share


def compare_runs(a: Session, b: Session) -> Comparison:
    subagents = [list(chain.from_iterable(subagents_by_parent([session]).values())) for session in (a, b)]
    versions = tuple(session.changed_at for session in chain((a, b), *subagents))
    differences = _differences(a, b, tuple(subagents[0]), tuple(subagents[1]), versions)
    fork = next((child for child, parent in ((a, b), (b, a)) if _is_fork_of(child, parent)), None)
    shared_count = _shared_action_count(differences, fork, is_a=fork == a) if fork else 0
    runs = []
    for side, session in enumerate((a, b)):
        if shared_count and session != fork:
            later = [action for pair in differences.actions[shared_count:] if (action := (pair.a, pair.b)[side])]
            figures = _figures_from(session, later)
        else:
            figures = _whole_figures(session)
        runs.append(Run(session, subagents[side], figures))
    return Comparison(runs[0], runs[1], differences, fork, bool(shared_count))


# The page asks again for each fold that is opened and each file. `versions` is only part of the cache key.
@lru_cache(maxsize=2)
def _differences(
    a: Session,
    b: Session,
    subagents_a: tuple[Session, ...],
    subagents_b: tuple[Session, ...],
    versions: tuple[int, ...],
) -> Differences:
    changes_a, changes_b = load_changes(a, subagents_a), load_changes(b, subagents_b)
    actions = align_actions(load_actions(a, changes_a.by_call), load_actions(b, changes_b.by_call))
    return Differences(actions, pair_files(changes_a, changes_b))


def _is_fork_of(child: Session, parent: Session) -> bool:
    return child.relation == Relation.FORK and child.parent_id == parent.pk


def _shared_action_count(differences: Differences, fork: Session, *, is_a: bool) -> int:
    """Count the rows at the start that both runs have, and that the fork inherited."""
    for position, pair in enumerate(differences.actions):
        if not (pair.a and pair.b) or (pair.a if is_a else pair.b).number >= fork.own_from:
            return position
    return len(differences.actions)


def _whole_figures(session: Session) -> Figures:
    cost = total_cost(session)
    return Figures(session.working_ms, session.tokens, cost, session.tool_calls, session.failed_tool_calls)


def _figures_from(session: Session, actions: list[Action]) -> Figures:
    """Return what a session took from the first of these actions to its end."""
    if not actions:
        return Figures(0, 0, Cost(Charge()), 0, 0)
    scope = SessionRange(session, start=actions[0].time)
    turns = Turn.own(session).filter(last_id__gte=session.row_id(actions[0].number))
    statuses = [action.status for action in actions if not action.is_prompt]
    return Figures(
        working_ms=sum_known([turn.working_ms for turn in turns]),
        tokens=sum_known([usage.tokens for usage in scope.rows(Usage)]),
        cost=range_cost(scope),
        tool_calls=len(statuses),
        failed_tool_calls=sum(status in FAILED_STATUSES for status in statuses),
    )
