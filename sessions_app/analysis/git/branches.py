"""Find the branch that a script left checked out, for agents that do not log it."""

import re

from sessions_app.analysis.git import outputs
from sessions_app.analysis.git.scripts import GitCommand, ScriptResult, option_value

BRANCH_NAME = re.compile(r"(?!HEAD$)[^\s~^:?*\[\\$-][^\s~^:?*\[\\$]{0,300}")
PATTERNS_BY_VERB = {
    "status": (outputs.CURRENT_BRANCH, outputs.SHORT_STATUS_BRANCH),
    "checkout": (outputs.SWITCHED_TO,),
    "switch": (outputs.SWITCHED_TO,),
    "branch": (outputs.STARRED_BRANCH,),
    "commit": (outputs.CURRENT_BRANCH, outputs.COMMIT_HEADER),
}


def branch_after(script: ScriptResult) -> str:
    """Return the branch of the session's folder at the end of the script, or "" if the script does not show it."""
    relevant = [git for git in script.git if git.verb in (*PATTERNS_BY_VERB, "rev-parse")]
    # The output does not say which command printed a line, so one in another repository makes all of it useless.
    if not all(git.is_in_checkout_of(script.cwd) for git in relevant):
        return ""
    for git in reversed(relevant):
        name = _branch_shown_by(git, script)
        if BRANCH_NAME.fullmatch(name):
            return name
    return ""


def _branch_shown_by(git: GitCommand, script: ScriptResult) -> str:
    if git.has("--show-current") or (git.has("--abbrev-ref") and git.has("HEAD")):
        # The bare name can be told from other output only if it comes first.
        is_first = all(command.program == "cd" for command in script.commands[: git.position])
        return script.output.strip().partition("\n")[0] if is_first and script.succeeded else ""
    for pattern in PATTERNS_BY_VERB.get(git.verb, ()):
        if pattern is outputs.SHORT_STATUS_BRANCH and not git.has("-b", "-sb", "-bs", "--branch"):
            continue  # a Markdown heading looks the same
        if pattern is outputs.COMMIT_HEADER:
            names = [header.branch for header in outputs.headers_in(script.output)]
        else:
            names = pattern.findall(script.output)
        if names:
            return str(names[-1] if git.verb in ("checkout", "switch", "commit") else names[0])
    if git.verb in ("checkout", "switch") and script.succeeded and git.command.decisive:
        return option_value(git.arguments, "[bBcC]", "--create") or ""
    return ""
