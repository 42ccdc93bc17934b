"""Read the records about Git out of the outputs of calls. Each depends on one call alone."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sessions_app.analysis.git.branches import branch_after
from sessions_app.analysis.git.commits import commits_in
from sessions_app.analysis.git.pull_requests import pull_requests_in, pull_requests_of_tool
from sessions_app.analysis.git.records import Commit, PullRequest, Worktree
from sessions_app.analysis.git.scripts import ScriptResult
from sessions_app.analysis.git.worktrees import worktrees_in
from sessions_app.analysis.shell.parsing import commands
from sessions_app.lib.escapes import printable
from sessions_app.transcript import CallOutput, CallStatus, Checkout, Event, ToolKind

# A script without one of these words cannot change a record, so its output is not read.
RELEVANT_WORDS = re.compile(
    r"commit|merge|pull|cherry-pick|revert|rebase|release|status|checkout|switch|branch|abbrev-ref|worktree"
    r"|[pm]r (?:create|new)|git c[im]\b|\bcz\b"
)
RELEVANT_PROGRAMS = re.compile(r"git|gh|glab|hub|tea|curl|commit|release|cz")
MAX_OUTPUT_LENGTH = 200_000


@dataclass
class GitRecords:
    checkouts: list[Checkout] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    pull_requests: list[PullRequest] = field(default_factory=list)
    worktrees: list[Worktree] = field(default_factory=list)


def read_git(events: Sequence[Event], outputs: Iterable[CallOutput], logged: Iterable[Checkout]) -> GitRecords:
    """Return the records in the outputs among consecutive events. `logged` are the branches that the log names."""
    found = GitRecords(checkouts=list(logged))
    for output in outputs if events else ():
        call = output.call
        event = events[max(output.event - events[0].id, 0)]
        commits: list[Commit] = []
        pull_requests: list[PullRequest] = []
        if call.kind == ToolKind.SHELL and output.status != CallStatus.REJECTED and _may_tell(call.subject):
            script = _script_result(output)
            commits = commits_in(script)
            pull_requests = pull_requests_in(script.commands, script.output)
            found.worktrees += [Worktree(each.folder, each.main_folder, event.id) for each in worktrees_in(script)]
            if branch := branch_after(script):
                found.checkouts.append(Checkout(event.id, branch))
        elif call.kind == ToolKind.OTHER and output.status == CallStatus.OK:
            pull_requests = pull_requests_of_tool(call.name, output.text)
        made: list[Commit | PullRequest] = [*commits, *pull_requests]
        for record in made:
            record.event_id, record.call_id, record.time = event.id, call.id, event.time
        found.commits += commits
        found.pull_requests += pull_requests
    return found


def _may_tell(script: str) -> bool:
    return bool(RELEVANT_PROGRAMS.search(script) and RELEVANT_WORDS.search(script))


def _script_result(output: CallOutput) -> ScriptResult:
    text = output.text
    if len(text) > MAX_OUTPUT_LENGTH:
        text = f"{text[: MAX_OUTPUT_LENGTH // 2]}\n{text[-MAX_OUTPUT_LENGTH // 2 :]}"
    # Progress lines end in a carriage return alone.
    lines = printable(text.replace("\r\n", "\n").replace("\r", "\n"))
    succeeded = output.status == CallStatus.OK and not output.running
    return ScriptResult(commands(output.call.subject), lines, output.cwd, succeeded, output.running)
