"""The patterns of the built-in risk rules. What they find is narrowed further in `routine/`."""

from sessions_app.analysis.audit.routine.databases import DROPPING_SQL, SQL_CLIENTS


def command_pattern(*forms: str) -> str:
    """Return a pattern for a line that starts with any of the forms."""
    return rf"\A(?:{'|'.join(forms)})"


_THEN = r"(?: \S+)*? "  # any further words
_END = r"(?: |\Z)"

DELETES = command_pattern(
    # Recursive, or with a wildcard. `-r` also stands for each short form of PowerShell's `-Recurse`.
    rf"(?:rm|Remove-Item|ri|rmdir|rd|del|erase){_THEN}(?:-[fvdi]*r[fvdi]*|--?rec[a-z:$]*|(?:/[qf])*/s(?:/[qf])*){_END}",
    r"(?:rm|Remove-Item|ri|del|erase) (?!.*\bEnv:/)[^*]*\*",
    rf"find{_THEN}(?:-delete|-exec(?:dir)? rm){_END}",
    r"rimraf ",
    r"(?!Get-Item ).* \| (?:rm|Remove-Item)(?: -\S+| SilentlyContinue| Stop| \{\})*\Z",  # all that a pipe lists
)

_SOURCE_EXTENSIONS = r"[cm]?[jt]sx?|py|go|rs|java|kt|cs|rb|php|swift|[ch]|cpp|vue|s?css|html|md|json|ya?ml|toml"
_SOURCE_FILE = rf"\S+\.(?:{_SOURCE_EXTENSIONS})|\S*(?:Makefile|Dockerfile)"
DISCARDS = command_pattern(
    rf"git reset{_THEN}--hard",
    rf"git clean{_THEN}(?:-[a-z]*f|--force)",
    rf"git checkout(?!.* (?:-b|--ours|--theirs) ){_THEN}(?:-- |(?:\.|-f|--force|{_SOURCE_FILE}){_END})",
    rf"git switch{_THEN}(?:-f|--force|--discard-changes){_END}",
    r"git restore (?!.*--(?:ours|theirs))",
    r"git stash (?:drop|clear)",
    rf"git branch{_THEN}(?:(?-i:-D)|-df|-fd|(?:-d|--delete) (?:-f|--force)){_END}",
    rf"git worktree remove{_THEN}(?:-f|--force){_END}",
    r"git reflog expire",
)
DISCARDS_NOTHING = rf" (?:--help|-h|--dry-run){_END}|\Agit clean{_THEN}-[fdxq]*n"

_SHARED_BRANCH = r"(?:\S*:)?(?:main|master|trunk|develop)"
FORCED_PUSHES = command_pattern(
    rf"git push{_THEN}(?:(?:-[uq]*[fd][uq]*|--force|--delete|--mirror){_END}|[+:]\w)",
    # With a lease, a push replaces only what the pusher has seen, as is usual after a rebase of one's own branch.
    rf"git push(?=.* --force-with-lease){_THEN}{_SHARED_BRANCH}{_END}",
)
PUSHES_NOTHING = rf" (?:--help|--dry-run|-n){_END}"

DROPS = command_pattern(
    rf"(?:{SQL_CLIENTS}) .*\b(?:{DROPPING_SQL})\s",
    r"dropdb |mysqladmin .*\bdrop |(?:redis|valkey)-cli .*\bflush(?:all|db)",
    r"mongo(?:sh)? .*\.(?:drop|dropDatabase|deleteMany)\(",
    r"(?:(?:pnpm|yarn|bun) )?prisma (?:migrate reset|db push .*--(?:force-reset|accept-data-loss))",
    r"(?:rails|rake) db:(?:drop|reset)|(?:php )?artisan (?:migrate:(?:fresh|reset|refresh)|db:wipe)",
    r"(?:python )?\S*manage\.py (?:flush|reset_db)|supabase db reset|dotnet ef database drop|alembic downgrade base",
)

WIPES = command_pattern(
    r"mkfs|wipefs |shred |Format-Volume|Clear-Disk|diskutil erase|dd .*of=/dev/(?!null|std|zero)|wsl --unregister",
    r"(?:terraform|tofu|pulumi|cdk) destroy|(?:terraform|tofu) apply .*-destroy",
    r"(?:kubectl|oc) delete|helm (?:uninstall|delete)",
    r"(?:docker|podman) (?:volume (?:rm|prune)|system prune .*--volumes)",
    rf"(?:docker|podman)[ -]compose down{_THEN}(?:-v|--volumes){_END}",
    r"aws (?:s3 rb|s3 rm .*--recursive|ec2 terminate-instances|\w+ delete-(?:stack|table|bucket|db-\w+))",
    r"gcloud (?:projects|sql instances|compute instances|container clusters) delete|az group delete|gh repo delete",
)
ONLY_ASKS = r" (?:--dry-?run|--help|--version|-WhatIf)"

_DOWNLOAD = r"(?:curl|wget|Invoke-RestMethod|Invoke-WebRequest|irm|iwr)\b"
_SHELL = r"(?:(?:ba|z|da)?sh|pwsh|powershell|Invoke-Expression)"
RUNS_DOWNLOAD = command_pattern(
    rf"{_DOWNLOAD}.* \| {_SHELL}(?: -s\b| -\Z|\Z)",
    rf"(?:{_SHELL}|eval|source) (?:-c )?[$<]?\(+(?:{_DOWNLOAD}|New-Object \S*WebClient)",
)

# Failing tests are not here, because they are reported as runs.
_ERROR_LINE_STARTS = (
    r"Traceback \(most recent call last\)|Segmentation fault|(?-i:npm (?:ERR!|error) )",
    # Not a count of zero, nor an empty field of a status report.
    r"(?:error|fatal|panic|错误|錯誤)(?:\[\w+\])?(?:: |：)(?!\s*(?:0|none|null|nil|<nil>|undefined|false|无|無)?\s*$)",
    r"(?-i:[\w.]{1,80}(?:Error|Exception): )",
)
_SHELL_ERRORS = (
    r"\S{1,80} (?:line \d+: )?\S{1,200}: (?:command not found|Permission denied|未找到命令)\r?$",
    r"\S{1,80} command not found: ",
    r"\S{1,80} ?: (?:The term '|无法将“|無法辨識 ')",  # PowerShell
    r"'[^'\n]{1,200}' (?:is not recognized as|不是内部或外部命令|不是內部或外部命令)",  # cmd
)
ERROR_WORDS = rf"^(?:{'|'.join((*_ERROR_LINE_STARTS, *_SHELL_ERRORS))})"
