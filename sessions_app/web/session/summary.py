"""The Summary view: the request, the answer, the problems and the main figures of the other views."""

from typing import NamedTuple

from sessions_app.formatting.findings import finding_title
from sessions_app.models import Claim, Finding
from sessions_app.queries import evidence, files, session_summary, spans
from sessions_app.queries.problems import minor_failures
from sessions_app.web.session.frame import Context, Frame
from sessions_app.web.session.tokens import totals_context

MAX_UNFOLDED_PROBLEMS = 6
MAX_CHILDREN = 50


class TitledFinding(NamedTuple):
    finding: Finding
    title: str


def context(frame: Frame) -> Context:
    scope = frame.scope
    findings = session_summary.problems_with_events(scope)
    return {
        **totals_context(scope),
        "prompt": session_summary.first_prompt(scope),
        "prompt_count": session_summary.count_prompts(scope),
        "answer": session_summary.last_answer(scope),
        "problems": [TitledFinding(finding, finding_title(finding)) for finding in findings],
        "max_unfolded_problems": MAX_UNFOLDED_PROBLEMS,
        "minor_failures": minor_failures(scope),
        "checks": evidence.load_check_states(scope),
        "run_count": evidence.count_runs(scope),
        "claims": _claims_without_objection(evidence.latest_claims(scope)),
        "files": files.changed_files(scope),
        "split": spans.time_split(scope),
        "longest_spans": spans.longest_spans(scope),
        "children": session_summary.first_children(frame.session, MAX_CHILDREN),
    }


def _claims_without_objection(claims: list[Claim]) -> list[Claim]:
    """One claim for each sentence. Unsupported sentences are left out, because they are listed as problems."""
    unsupported_texts = {claim.text for claim in claims if claim.objection}
    claims_by_text: dict[str, Claim] = {}
    for claim in claims:
        if claim.text not in unsupported_texts:
            claims_by_text.setdefault(claim.text.lower(), claim)
    return list(claims_by_text.values())
