"""The Summary at the top of the Markdown export. A block is a heading, a paragraph or a list."""

from collections.abc import Iterable, Iterator

from django.utils.translation import gettext as _

from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.exports.markdown_escaping import escape_inline
from sessions_app.formatting import summary_text
from sessions_app.formatting.calls import subject_or_name
from sessions_app.formatting.git import work_lines
from sessions_app.formatting.prompt_words import request_start
from sessions_app.models import Session
from sessions_app.queries.evidence import load_check_states
from sessions_app.queries.files import changed_files
from sessions_app.queries.findings import problems
from sessions_app.queries.git import load_git_work
from sessions_app.queries.problems import minor_failures
from sessions_app.queries.prompt_rows import PromptRow, iter_prompt_rows
from sessions_app.queries.scope import SessionRange


def summary_blocks(session: Session) -> Iterator[str]:
    scope = SessionRange(session)
    yield f"## {_('Summary')}"
    yield f"### {_('Problems')}"
    yield from _problem_blocks(scope)
    yield f"### {_('Test evidence')}"
    checks = _bullets(map(summary_text.check_text, load_check_states(scope)))
    yield checks or _("No test, build, lint or type check was seen.")
    yield f"### {_('Prompts')}"
    prompts = "\n".join(_prompt_item(session, row) for row in iter_prompt_rows(session))
    yield prompts or _("No prompt was typed.")
    if git_lines := work_lines(load_git_work(session)):
        yield "### Git"
        yield _bullets(git_lines)
    yield f"### {_('Changed files')}"
    yield _bullets(map(summary_text.file_text, changed_files(scope))) or _("No file was changed with an edit tool")


def _problem_blocks(scope: SessionRange) -> Iterator[str]:
    session = scope.session
    findings = problems(scope)
    texts = [
        # The notices above the Summary describe the damage.
        _("Damage") if finding.kind == FindingKind.DAMAGE else summary_text.problem_text(session, finding)
        for finding in findings
    ]
    if session.problems > len(findings):
        texts.append(_("%(count)s more") % {"count": session.problems - len(findings)})
    yield _bullets(texts) or _("Nothing was found that still needs attention.")
    minor = minor_failures(scope)
    if minor.total:
        declined = [subject_or_name(call, session.cwd) for call in minor.first_declined]
        line = _("Along the way: %(counts)s") % {"counts": " · ".join(summary_text.minor_counts(minor))}
        yield escape_inline(f"{line} ({'; '.join(declined)})" if declined else line)


def _prompt_item(session: Session, row: PromptRow) -> str:
    turn = _("Turn %(number)s") % {"number": row.turn.number}
    details = (summary_text.answer_text(row), " · ".join(summary_text.row_facts(session, row)))
    return "\n".join([f"- **{turn}:** {escape_inline(request_start(row))}", _bullets(details, "  ")]).rstrip()


def _bullets(texts: Iterable[str], indent: str = "") -> str:
    return "\n".join(f"{indent}- {escape_inline(text)}" for text in texts if text)
