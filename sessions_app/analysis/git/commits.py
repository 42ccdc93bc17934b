"""Find the commits that a script made, from its commands and its output.

Git announces a commit with a header line. Without that line, the command must have run and shown no sign of failure.
A commit that the output merely lists is never one that the script made.
"""

import re
from collections.abc import Iterator

from sessions_app.analysis.git import outputs
from sessions_app.analysis.git.records import Commit, CommitKind
from sessions_app.analysis.git.scripts import GitCommand, ScriptResult, option_value

MAX_MESSAGE_LENGTH = 300
KIND_BY_VERB = {
    "commit": CommitKind.COMMIT,
    "merge": CommitKind.MERGE,
    "pull": CommitKind.MERGE,
    "cherry-pick": CommitKind.CHERRY_PICK,
    "revert": CommitKind.REVERT,
    "rebase": CommitKind.REBASE,
}
NO_COMMIT_OPTIONS = ("--dry-run", "--abort", "--quit", "--no-commit", "--ff-only", "--help", "-h")
NO_COMMIT_OPTIONS_BY_VERB = {
    "commit": ("--short", "--porcelain"),
    "merge": ("--squash",),
    "pull": ("--squash", "--rebase"),
    "cherry-pick": ("-n",),
    "revert": ("-n",),
}
# These can print an old header again, from a file or from another machine.
READERS = re.compile(r"cat|head|tail|less|sed|awk|grep|rg|type|curl|gh|jq|tmux|Get-Content|Select-String", re.I)
COMMITTING_TASK = re.compile(r"commit|release|^git ci\b|^git cm\b|^cz\b", re.I)
STANDARD_INPUT = ("-", "/dev/stdin", "")  # the shell grammar loses a dash before a here-document
HERE_DOCUMENT = re.compile(r"\$\(\s*cat\s*<<.*\n")
SUBSTITUTION = re.compile(r"\$[({]|^\$\w+$")


def commits_in(script: ScriptResult) -> list[Commit]:
    """Return the commits that the script made, in order."""
    headers = outputs.headers_in(script.output)
    committing = [git for git in script.git if _may_commit(git)]
    if not committing:
        return list(_commits_of_task(script, headers))
    commits = []
    for git, own_headers in zip(committing, _share_headers(script, committing, headers), strict=True):
        kind = CommitKind.AMEND if git.has("--amend") else KIND_BY_VERB[git.verb]
        commits += [_announced(header, kind, git.position) for header in own_headers]
        if not own_headers and not script.running and _committed_without_header(script, git):
            commits.append(_unannounced(script, git, kind))
    return commits


def _may_commit(git: GitCommand) -> bool:
    return git.verb in KIND_BY_VERB and not git.has(*NO_COMMIT_OPTIONS, *NO_COMMIT_OPTIONS_BY_VERB.get(git.verb, ()))


def _reads_other_text(script: ScriptResult) -> bool:
    return any(READERS.fullmatch(each.program) and not (each.filters or each.stdin) for each in script.commands)


def _commits_of_task(script: ScriptResult, headers: list[outputs.Header]) -> Iterator[Commit]:
    """Yield the commits of an alias or a task, such as `git ci` or `npm run release`. Git must have announced them."""
    starts = (" ".join(each.words[:3]) for each in script.commands)
    is_task = any(COMMITTING_TASK.search(start) and not re.search("test|^git (?!c[im])", start) for start in starts)
    if is_task and outputs.CHANGE_COUNT.search(script.output) and not _reads_other_text(script):
        yield from (_announced(header, CommitKind.COMMIT, 0) for header in headers)


def _share_headers(
    script: ScriptResult, committing: list[GitCommand], headers: list[outputs.Header]
) -> list[list[outputs.Header]]:
    """Return the headers of each command: the one with its message, or else those that no other command explains."""
    unclaimed = list(headers)
    shares: list[list[outputs.Header]] = []
    for git in committing:
        subject = _subject_of(git)
        shares.append([header for header in unclaimed if outputs.is_same_subject(header.subject, subject)][:1])
        unclaimed = [header for header in unclaimed if header not in shares[-1]]
    waiting = [(git, share) for git, share in zip(committing, shares, strict=True) if _may_announce(git, share)]
    has_failed = outputs.NOTHING_COMMITTED.search(script.output) or outputs.ERROR.search(script.output)
    if has_failed and _reads_other_text(script):
        return shares
    for git, share in waiting:
        # A loop or a cherry-pick makes many commits with one command.
        count = len(unclaimed) if git is waiting[-1][0] else 1
        share += unclaimed[:count]
        del unclaimed[:count]
    return shares


def _may_announce(git: GitCommand, claimed: list[outputs.Header]) -> bool:
    """Return whether the command can have printed more headers than it has claimed."""
    is_merge = git.verb in ("merge", "pull") and not git.has("--continue")
    return not is_merge and not _is_quiet(git) and (not claimed or git.command.optional)


def _is_quiet(git: GitCommand) -> bool:
    return any(argument == "--quiet" or re.fullmatch("-[asnv]*q[asnvmF]*", argument) for argument in git.arguments)


def _subject_of(git: GitCommand) -> str:
    """Return the first line of the message that the script gives, or "" if it is made by Git or by another command."""
    if git.verb not in ("commit", "merge"):
        return ""
    message = option_value(git.arguments, "m", "--message")
    if message is None:
        message = git.command.stdin if option_value(git.arguments, "F", "--file") in STANDARD_INPUT else ""
    if start := HERE_DOCUMENT.match(message):
        message = message[start.end() :]
    subject = message.strip().partition("\n")[0].strip()
    return "" if SUBSTITUTION.match(subject) else subject


def _announced(header: outputs.Header, kind: CommitKind, position: int) -> Commit:
    return Commit(kind, header.subject[:MAX_MESSAGE_LENGTH], header.hash, header.branch, position=position)


def _committed_without_header(script: ScriptResult, git: GitCommand) -> bool:
    """Return whether a command made a commit although the output has no header for it."""
    output = script.output
    is_merge = git.verb in ("merge", "pull")
    if is_merge and outputs.MERGE_MADE.search(output):
        # One line is printed for each merge, and the last merges of a script are the likeliest to have made one.
        later = [each for each in script.git if each.position > git.position and each.verb in ("merge", "pull")]
        return len(outputs.MERGE_MADE.findall(output)) > len(list(filter(_may_commit, later)))
    if git.verb in ("rebase", "pull") or (is_merge and not git.has("--no-ff")) or _says_nothing_committed(script, git):
        return False
    subject = _subject_of(git)
    has_error = bool(outputs.ERROR.search(output))
    if _logged_hash(output, subject) and script.runs_after(git, "log", "show"):
        return not (has_error and git.has("--amend"))
    if _was_pushed_after(script, git):
        return True
    if has_error or (subject and _log_lacks_new_commit(script, git)):
        return False
    return _must_have_run(script, git)


def _says_nothing_committed(script: ScriptResult, git: GitCommand) -> bool:
    """Return whether Git said so. A later `git status` says the same words after a commit that succeeded."""
    if script.succeeded and git.command.decisive and git.verb == "commit":
        return False
    statuses = [each for each in script.git if each.verb == "status" and not re.search("-s|--porc", each.command.line)]
    return len(outputs.NOTHING_COMMITTED.findall(script.output)) > len(statuses)


def _log_lacks_new_commit(script: ScriptResult, git: GitCommand) -> bool:
    """Return whether the script lists the latest commits afterwards. The caller has not found this one among them."""
    is_certain = script.succeeded and git.command.decisive
    return not is_certain and bool(script.runs_after(git, "log") and outputs.logged_commits(script.output))


def _was_pushed_after(script: ScriptResult, git: GitCommand) -> bool:
    """Return whether `git commit && git push` got as far as the push, even if that failed."""
    pushes = script.runs_after(git, "push")
    if git.verb != "commit" or not pushes or script.runs_before(git, "push"):
        return False
    between = script.commands[git.position + 1 : pushes[0].position + 1]
    is_chained = all(each.conditional and not each.filters for each in between)
    return is_chained and bool(outputs.PUSH_WAS_TRIED.search(script.output))


def _must_have_run(script: ScriptResult, git: GitCommand) -> bool:
    """Return whether the script's ending and output show that the command ran to its end."""
    command = git.command
    if not script.succeeded:
        return False
    if command.decisive and (git.verb != "merge" or _is_quiet(git)):  # a merge also succeeds with nothing to do
        return True
    is_piped = any(each.filters for each in script.commands[git.position + 1 : git.position + 2])
    if is_piped and not _is_quiet(git):
        return bool(outputs.CHANGE_COUNT.search(script.output))
    may_be_skipped = command.optional or (command.conditional and outputs.FAILED_CHECK.search(script.output))
    return (_is_quiet(git) or bool(command.outputs)) and not may_be_skipped


def _unannounced(script: ScriptResult, git: GitCommand, kind: CommitKind) -> Commit:
    """Return a commit that has no header, with its hash if a later command of the script shows that."""
    subject = _subject_of(git)
    hash = _logged_hash(script.output, subject) or _head_after(script, git)
    logged_subjects = (shown for logged, shown in outputs.logged_commits(script.output) if hash and logged == hash)
    message = subject or next(logged_subjects, "")
    on_session_branch = git.is_in_checkout_of(script.cwd)
    return Commit(kind, message[:MAX_MESSAGE_LENGTH], hash, "", on_session_branch, git.position)


def _logged_hash(output: str, subject: str) -> str:
    logged = outputs.logged_commits(output)
    return next((hash for hash, shown in logged if outputs.is_same_subject(shown, subject)), "")


def _head_after(script: ScriptResult, git: GitCommand) -> str:
    """Return the hash that a push, `git rev-parse HEAD` or `git log` shows for HEAD right after this command."""
    output = script.output
    pushed = outputs.PUSHED.findall(output)
    if script.runs_after(git, "push") and len(pushed) == 1 and not script.runs_before(git, "push"):
        return str(pushed[0])
    bare = set(outputs.BARE_HASH.findall(output))
    asks_for_head = any(each.has("HEAD") for each in script.runs_after(git, "rev-parse"))
    if asks_for_head and len(bare) == 1 and not script.runs_before(git, "rev-parse"):
        return str(bare.pop())
    logged = outputs.logged_commits(output)
    logs = script.runs_after(git, "log", "show")[:1]
    lists_from_head = any(all(re.match(r"-|\d+$|HEAD$", word) for word in log.arguments) for log in logs)
    if logged and lists_from_head and not logs[0].has("--all", "--reverse") and not script.runs_before(git, "log"):
        return logged[0][0]
    return ""
