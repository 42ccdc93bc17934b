"""A comparison of two runs in words, for its page, its JSON and its command."""

from collections.abc import Callable
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.analysis.audit.rules import Rulebook
from sessions_app.formatting import labels, numbers, times
from sessions_app.formatting.calls import CallDescription, describe_call
from sessions_app.formatting.labels import Labels, cache_per_language
from sessions_app.formatting.markup import first_line
from sessions_app.formatting.money import cost_text
from sessions_app.formatting.prompt_words import opening_words, result_text
from sessions_app.lib.escapes import printable
from sessions_app.models import Session
from sessions_app.queries.compare.actions import Match
from sessions_app.queries.compare.changes import FileMatch
from sessions_app.queries.compare.rows import LoadedAction
from sessions_app.queries.compare.runs import Comparison, Differences, Run
from sessions_app.queries.costs import total_cost
from sessions_app.queries.projects import project_names
from sessions_app.queries.sessions import final_texts, status_of


class Fact(NamedTuple):
    """One line of the table that puts two runs side by side."""

    name: str
    label: str
    texts: list[str]  # of A and of B
    amounts: list[float]  # for a bar on each side; empty if the fact is no amount or one side lacks it


def compared_facts(comparison: Comparison) -> list[Fact]:
    """Return the facts that at least one of the runs has."""
    runs = (comparison.a, comparison.b)
    answers = final_texts(run.session for run in runs)

    def words(name: str, label: str, text_of: Callable[[Session], str]) -> Fact:
        return Fact(name, label, [text_of(run.session) for run in runs], [])

    facts = [
        words("agent", _("Agent"), _agent_and_model),
        words("started", _("Started"), _start_and_project),
        words("outcome", _("Outcome"), _outcome),
        words("checks", _("Checks"), lambda session: "; ".join(check_results(session).values()) or _("None seen")),
        words("answer", _("Last reply"), lambda session: opening_words(answers.get(session.pk, ""))),
        *_figures(comparison),
        Fact("subagents", _("Subagents"), [_subagents(run) for run in runs], []),
    ]
    return [fact for fact in facts if any(fact.texts)]


def _figures(comparison: Comparison) -> list[Fact]:
    both = (comparison.a.figures, comparison.b.figures)

    def figure(name: str, label: str, texts: list[str], amounts: list[float | None]) -> Fact:
        known = [amount for amount in amounts if amount is not None]
        texts = [text or _("not recorded") for text in texts]
        return Fact(name, label, texts, known if len(known) == len(both) else [])

    working: list[float | None] = [figures.working_ms for figures in both]
    tokens: list[float | None] = [figures.tokens for figures in both]
    costs = [figures.cost for figures in both]
    calls = [_call_counts(figures.tool_calls, figures.failed_tool_calls) for figures in both]
    return [
        figure("working", _("Working"), list(map(times.duration, working)), working),
        figure("cost", _("Cost"), list(map(cost_text, costs)), [None if cost.missing else cost.usd for cost in costs]),
        figure("tokens", _("Tokens"), list(map(numbers.short, tokens)), tokens),
        figure("calls", _("Tool calls"), calls, [figures.tool_calls for figures in both]),
    ]


def _agent_and_model(session: Session) -> str:
    return " · ".join(filter(None, (labels.agent_names()[session.source], first_line(session.model, 80))))


def _start_and_project(session: Session) -> str:
    return " · ".join(filter(None, (times.stamp(session.started_at), project_names().get(session.project))))


def _outcome(session: Session) -> str:
    return " · ".join(filter(None, (labels.statuses()[status_of(session)], problem_count(session))))


def problem_count(session: Session) -> str:
    count = session.problems
    return ngettext("%(num)s problem", "%(num)s problems", count) % {"num": count} if count else ""


def check_results(session: Session) -> dict[Check, str]:
    """Return a text such as "Tests: 12 passed" for each kind of check that the session ran."""
    results = {}
    for check in Check:
        stored = session.checks.get(check, {})
        state = Verification(stored.get("state", Verification.NONE))
        if state != Verification.NONE:
            results[check] = result_text(check, state, check, stored.get("passed"), stored.get("failed"))
    return results


def _call_counts(total: int, failed: int) -> str:
    if not failed:
        return numbers.count(total)
    return _("%(total)s (%(failed)s failed)") % {"total": numbers.count(total), "failed": numbers.count(failed)}


def _subagents(run: Run) -> str:
    if not run.subagents:
        return ""
    return " · ".join(filter(None, (str(len(run.subagents)), cost_text(total_cost(*run.subagents)))))


def fork_note(comparison: Comparison) -> str:
    """Say what the figures cover if a run is a fork, whose own totals leave out what it inherited."""
    a, b = comparison.a.session, comparison.b.session
    if a == b:
        return _("A and B are the same session.")
    if comparison.fork:
        names = {"fork": "A", "parent": "B"} if comparison.fork == a else {"fork": "B", "parent": "A"}
        if comparison.since_fork:
            return (
                _("%(fork)s is a fork of %(parent)s. Time, cost, tokens and calls count from where they part.") % names
            )
        return _("%(fork)s is a fork of %(parent)s, but its log does not repeat their shared history.") % names
    if a.own_from > 1 or b.own_from > 1:
        return _("A fork's time, cost, tokens and calls leave out what it inherited.")
    return ""


def describe_action(action: LoadedAction, rules: Rulebook) -> CallDescription:
    if action.call:
        return describe_call(action.call, action.session.cwd, rules, action.status)
    return CallDescription(_("Prompt"), first_line(printable(action.prompt[:1000])))


def action_counts(differences: Differences) -> list[str]:
    """Return phrases such as "12 the same" and "3 only in B"."""
    counts = differences.counts
    different = counts[Match.OTHER_RESULT] + counts[Match.OTHER_CHANGE] + counts[Match.SIMILAR]
    return _count_phrases(counts[Match.SAME], different, counts[Match.ONLY_A], counts[Match.ONLY_B])


def file_counts(differences: Differences) -> list[str]:
    matches = [file.match for file in differences.files]
    order = (FileMatch.SAME, FileMatch.DIFFERENT, FileMatch.ONLY_A, FileMatch.ONLY_B)
    return _count_phrases(*map(matches.count, order))


def _count_phrases(*counts: int) -> list[str]:
    phrases = (_("%(count)s the same"), _("%(count)s different"), _("%(count)s only in A"), _("%(count)s only in B"))
    return [phrase % {"count": numbers.count(count)} for phrase, count in zip(phrases, counts, strict=True) if count]


@cache_per_language
def match_labels() -> Labels:
    """Return labels for how two actions, or two runs' changes to a file, compare."""
    return {
        Match.SAME: _("The same"),
        Match.OTHER_RESULT: _("Ended differently"),
        Match.OTHER_CHANGE: _("Changed differently"),
        Match.SIMILAR: _("Different"),
        Match.ONLY_A: _("Only in A"),
        Match.ONLY_B: _("Only in B"),
        FileMatch.DIFFERENT: _("Changed differently"),
    }


# One character for each, as in the margin of `diff --side-by-side`.
MATCH_MARKS: dict[str, str] = {
    Match.SAME: "=",
    Match.OTHER_RESULT: "!",
    Match.OTHER_CHANGE: "~",
    Match.SIMILAR: "|",
    Match.ONLY_A: "<",
    Match.ONLY_B: ">",
    FileMatch.DIFFERENT: "~",
}
