"""The JSON for a comparison of two runs."""

from typing import Literal

from typing_extensions import TypedDict

from sessions_app.analysis.audit.rules import Rulebook
from sessions_app.db.rules import load_rulebook
from sessions_app.formatting.compare import describe_action
from sessions_app.queries.compare.actions import Match
from sessions_app.queries.compare.alignment import single_rows
from sessions_app.queries.compare.changes import FileMatch, FilePair, NetChange
from sessions_app.queries.compare.rows import LoadedAction, Row, load_rows
from sessions_app.queries.compare.runs import Comparison, Run
from sessions_app.queries.paging import page_by_position
from sessions_app.serializers.common import Items, page_out, round_usd
from sessions_app.serializers.long_values import cut_long_values
from sessions_app.serializers.sessions import SessionOut, sessions_out
from sessions_app.transcript import Operation

MAX_LINES = 100
MAX_LINE_LENGTH = 500


class FiguresOut(TypedDict):
    working_ms: int | None
    tokens: int | None
    cost_usd: float | None
    tool_calls: int
    failed_tool_calls: int


class SideFigures(TypedDict):
    """If `since_fork` is true, both leave out the history that a fork shares with its parent."""

    a: FiguresOut
    b: FiguresOut
    since_fork: bool


class ActionOut(TypedDict):
    event: int
    kind: str  # `prompt`, or the kind of tool
    text: str
    status: str | None
    exit_code: int | None


class ActionRowOut(TypedDict):
    """A `count` above 1 is a folded stretch of equal actions, which has no `a` and `b`."""

    position: int
    count: int
    match: Match
    a: ActionOut | None
    b: ActionOut | None


class NetChangeOut(TypedDict):
    """`own_lines` are the first of the `own_line_count` changed lines that the other run lacks."""

    operation: Operation
    added: int
    removed: int
    own_lines: list[str]
    own_line_count: int


class FilePairOut(TypedDict):
    path: str
    match: FileMatch
    a: NetChangeOut | None
    b: NetChangeOut | None


class ComparisonOut(TypedDict):
    a: SessionOut
    b: SessionOut
    fork: Literal["a", "b"] | None  # the run that is a fork of the other
    figures: SideFigures
    first_difference: ActionRowOut | None
    action_counts: dict[str, int]  # by `match`
    actions: Items[ActionRowOut]
    files: Items[FilePairOut]


def comparison_out(
    comparison: Comparison, *, limit: int, cursor: str | None, files_cursor: str | None, fold: bool
) -> ComparisonOut:
    a, b, differences = comparison.a, comparison.b, comparison.differences
    rules = load_rulebook()
    session_a, session_b = (
        cut_long_values(sessions_out([session])[0], session, final_text=session.answer_number)
        for session in (a.session, b.session)
    )
    rows = page_by_position(
        differences.folded_rows if fold else single_rows(0, len(differences.actions)), cursor, limit
    )
    first = differences.first_difference
    first_rows = [] if first is None else load_rows(comparison, single_rows(first, first + 1))
    return ComparisonOut(
        a=session_a,
        b=session_b,
        fork=None if comparison.fork is None else "a" if comparison.fork == a.session else "b",
        figures=SideFigures(a=_figures_out(a), b=_figures_out(b), since_fork=comparison.since_fork),
        first_difference=_row_out(first_rows[0], rules) if first_rows else None,
        action_counts={match.value: differences.counts[match] for match in Match},
        actions=Items(
            items=[_row_out(row, rules) for row in load_rows(comparison, rows.items)], next_cursor=rows.next_cursor
        ),
        files=page_out(page_by_position(differences.files, files_cursor, limit), _file_out),
    )


def _figures_out(run: Run) -> FiguresOut:
    figures = run.figures
    return FiguresOut(
        working_ms=figures.working_ms,
        tokens=figures.tokens,
        cost_usd=round_usd(figures.cost.usd),
        tool_calls=figures.tool_calls,
        failed_tool_calls=figures.failed_tool_calls,
    )


def _row_out(row: Row, rules: Rulebook) -> ActionRowOut:
    a, b = (_action_out(action, rules) if action else None for action in (row.a, row.b))
    return ActionRowOut(position=row.positions.start, count=len(row.positions), match=row.match, a=a, b=b)


def _action_out(action: LoadedAction, rules: Rulebook) -> ActionOut:
    description = describe_action(action, rules)
    call = action.call
    return ActionOut(
        event=action.number,
        kind=call.kind if call else "prompt",
        text=" ".join(description).strip() if call else description.subject,
        status=action.status or None,
        exit_code=call.exit_code if call else None,
    )


def _file_out(file: FilePair) -> FilePairOut:
    unequal = [] if file.match == FileMatch.SAME else [pair for pair in file.aligned_lines() if pair[0] != pair[1]]
    return FilePairOut(
        path=file.path,
        match=file.match,
        a=_change_out(file.a, [line for line, _other in unequal if line]) if file.a else None,
        b=_change_out(file.b, [line for _other, line in unequal if line]) if file.b else None,
    )


def _change_out(change: NetChange, own_lines: list[str]) -> NetChangeOut:
    return NetChangeOut(
        operation=Operation(change.operation),
        added=change.added,
        removed=change.removed,
        own_lines=[line[:MAX_LINE_LENGTH] for line in own_lines[:MAX_LINES]],
        own_line_count=len(own_lines),
    )
