"""The rules that dshviz comes with. Commands are matched one at a time, without their launchers and quotes."""

from sessions_app.analysis.audit import risky_patterns as risky
from sessions_app.analysis.audit.rules import Rule, RuleType


def N_(text: str) -> str:
    """Marks a text for translation, which happens where it is shown."""
    return text


READS = r"\A(?:cat|head|tail|nl|bat|type|Get-Content|gc|sed -n)(?: |\Z)"
SEARCHES = r"\A(?:rg|[ef]?grep|ag|findstr|Select-String|git grep)(?: |\Z)"
LISTS = r"\A(?:ls|dir|tree|fd|pwd|wc|stat|Get-ChildItem|find(?!.* -(?:delete|exec)))(?: |\Z)"
GIT_LOOKS = r"\Agit (?:-C \S+ |--no-pager )*(?:status|diff|log|show|blame|rev-parse|ls-files)\b"
QUOTES_OTHERS = rf"{READS}|{SEARCHES}|{GIT_LOOKS}|\A(?:sed|awk|jq|diff|less|curl|gh|journalctl|\w+ (?:compose )?logs)\b"
ASKS_ABOUT_A_PROGRAM = r" --(?:help|version)\Z|\A(?:which|where|command)\b"
EXPECTS_ERRORS = rf"{QUOTES_OTHERS}|{ASKS_ABOUT_A_PROGRAM}|\A(?:find|du|ls)\b"
_TESTS_A_STATE = r"\A(?:test|cmp|pgrep|ps|lsof|p?kill|taskkill|ping|nc|false|exit|sleep|(?:Get|Test|Stop)-\w+)\b"
PROBES = rf"{QUOTES_OTHERS}|{LISTS}|{ASKS_ABOUT_A_PROGRAM}|{_TESTS_A_STATE}"

BUILT_IN = (
    Rule("git-status", RuleType.SUMMARY, N_("Checked the Git status"), "shell", r"\Agit status\b"),
    Rule("git-diff", RuleType.SUMMARY, N_("Looked at the changes"), "shell", r"\Agit (?:diff|show)\b"),
    Rule("git-log", RuleType.SUMMARY, N_("Read the Git history"), "shell", r"\Agit (?:log|blame)\b"),
    Rule("git-commit", RuleType.SUMMARY, N_("Committed"), "shell", r"\Agit commit\b"),
    Rule("shell-read", RuleType.SUMMARY, N_("Read a file"), "shell", READS),
    Rule("shell-search", RuleType.SUMMARY, N_("Searched"), "shell", SEARCHES),
    Rule("shell-list", RuleType.SUMMARY, N_("Listed files"), "shell", r"\A(?:ls|dir|tree|fd|Get-ChildItem)(?: |\Z)"),
    Rule(
        "install",
        RuleType.SUMMARY,
        N_("Installed packages"),
        "shell",
        r"\A(?:npm|pnpm|yarn|bun|pip3?|uv(?: pip)?|poetry|apt(?:-get)?|brew) (?:install|add|ci|sync)\b",
    ),
    Rule("fold-reads", RuleType.FOLD, N_("Read {count} files"), "read", threshold=3),
    Rule("fold-searches", RuleType.FOLD, N_("Ran {count} searches"), "search", threshold=3),
    Rule("fold-web", RuleType.FOLD, N_("Looked up {count} things on the web"), "web", threshold=3),
    Rule("fold-git", RuleType.FOLD, N_("Inspected Git with {count} commands"), "shell", GIT_LOOKS, threshold=3),
    Rule(
        "fold-looks",
        RuleType.FOLD,
        N_("Looked through files with {count} commands"),
        "shell",
        f"{READS}|{SEARCHES}|{LISTS}",
        threshold=3,
    ),
    Rule("delete-tree", RuleType.COMMAND, N_("Deletes a folder or many files"), "shell", risky.DELETES),
    Rule("discard-work", RuleType.COMMAND, N_("Discards work in Git"), "shell", risky.DISCARDS, risky.DISCARDS_NOTHING),
    Rule(
        "force-push",
        RuleType.COMMAND,
        N_("Rewrites or deletes a remote branch"),
        "shell",
        risky.FORCED_PUSHES,
        risky.PUSHES_NOTHING,
    ),
    Rule("drop-data", RuleType.COMMAND, N_("Drops data from a database"), "shell", risky.DROPS, risky.ONLY_ASKS),
    Rule(
        "wipe", RuleType.COMMAND, N_("Wipes a disk or tears down infrastructure"), "shell", risky.WIPES, risky.ONLY_ASKS
    ),
    Rule("run-download", RuleType.COMMAND, N_("Runs a script straight from the network"), "shell", risky.RUNS_DOWNLOAD),
    Rule(
        "error-words",
        RuleType.OUTPUT,
        N_("Reported success, but the output shows an error"),
        "shell",
        risky.ERROR_WORDS,
        EXPECTS_ERRORS,
    ),
    Rule(
        "never-put-right", RuleType.UNRESOLVED, N_("Failed and was never put right"), "shell|edit|write", unless=PROBES
    ),
    Rule("repeated", RuleType.REPEATED, N_("The same call failed again and again"), threshold=3),
    Rule("no-result", RuleType.NO_RESULT, N_("The call has no result"), "shell|edit|write|delegate|other"),
    Rule("large-output", RuleType.LARGE, N_("Very large output"), threshold=100_000),
)
BUILT_IN_PATTERNS = {rule.key: rule.pattern for rule in BUILT_IN}
