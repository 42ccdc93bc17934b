"""The Summary view: what still needs attention, what came of each prompt, and where time and money went."""

from typing import NamedTuple

from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.formatting.findings import finding_title
from sessions_app.models import Claim, Finding
from sessions_app.queries import evidence, files, git, session_summary, spans
from sessions_app.queries.problems import minor_failures
from sessions_app.queries.prompt_rows import PromptRow, load_prompt_rows, prompt_spans
from sessions_app.queries.scope import SessionRange
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.tokens import overview_context

MAX_UNFOLDED_PROBLEMS = 6
MAX_CHILDREN = 100
FIRST_PROMPTS = 5  # a long session opens with these, and with its latest prompts
MAX_OPENING_PROMPTS = 30
PROMPTS_PER_PAGE = 50


class TitledFinding(NamedTuple):
    finding: Finding
    title: str
    turn_number: int | None


class PromptGap(NamedTuple):
    """Prompts that the page leaves out. `skip` is the position of the page that shows the nearest of them."""

    size: int
    skip: int


class PromptList(NamedTuple):
    total: int
    parts: list[list[PromptRow] | PromptGap]


def context(frame: Frame, max_prompts: int = MAX_OPENING_PROMPTS) -> Context:
    scope = frame.scope
    findings = session_summary.problems_with_events(scope)
    claims = _claims_without_objection(evidence.latest_claims(scope))
    # Damage is about the whole log, so it has no turn.
    event_ids = [finding.event_id for finding in findings if finding.kind != FindingKind.DAMAGE]
    turn_numbers = session_summary.turn_numbers([*event_ids, *(claim.event_id for claim in claims)])
    return {
        **overview_context(scope),
        "prompts": list_prompts(scope, frame.params.skip, max_prompts),
        "problems": [
            TitledFinding(finding, finding_title(finding), turn_numbers.get(finding.event_id)) for finding in findings
        ],
        "max_unfolded_problems": MAX_UNFOLDED_PROBLEMS,
        "minor_failures": minor_failures(scope),
        "checks": evidence.load_check_states(scope),
        "run_count": evidence.count_runs(scope),
        "claims": claims,
        "claims_turn": turn_numbers.get(claims[0].event_id) if claims else None,
        "files": sorted(files.changed_files(scope), key=lambda file: -file.added - file.removed),
        "shell_write_count": files.shell_writes(scope).count(),
        "git_work": git.load_git_work(frame.session).during(scope),
        "branches": git.branches_of(frame.session),
        "split": spans.time_split(scope),
        "longest_spans": spans.longest_spans(scope),
        "children": session_summary.first_children(frame.session, MAX_CHILDREN),
        "child_count": session_summary.count_children(frame.session),
    }


def list_prompts(scope: SessionRange, skip: int, max_opening: int) -> PromptList:
    """Load one page of prompts after `skip` of them. Without `skip`, load the first few and the latest."""
    all_spans = prompt_spans(scope)
    total = len(all_spans)

    def rows(start: int, stop: int) -> list[PromptRow]:
        return load_prompt_rows(scope, all_spans[start:stop])

    if total <= max_opening:
        return PromptList(total, [rows(0, total)])
    if not 0 < skip < total:
        latest = total - max_opening + FIRST_PROMPTS
        gap = PromptGap(latest - FIRST_PROMPTS, FIRST_PROMPTS)
        return PromptList(total, [rows(0, FIRST_PROMPTS), gap, rows(latest, total)])
    stop = skip + PROMPTS_PER_PAGE
    earlier = PromptGap(skip, max(skip - PROMPTS_PER_PAGE, 1) if skip > FIRST_PROMPTS else 0)
    later = [PromptGap(total - stop, stop)] if stop < total else []
    return PromptList(total, [earlier, rows(skip, stop), *later])


def _claims_without_objection(claims: list[Claim]) -> list[Claim]:
    """One claim for each sentence. Unsupported sentences are left out, because they are listed as problems."""
    seen_texts = {claim.text.casefold() for claim in claims if claim.objection}
    kept = []
    for claim in claims:
        if claim.text.casefold() not in seen_texts:
            seen_texts.add(claim.text.casefold())
            kept.append(claim)
    return kept
