"""What Git prints. Hashes and brackets are the same in every language, so words are relied on only where needed."""

import re
from typing import NamedTuple

HASH = "[0-9a-f]{7,64}"
LINE_START = r"^(?:\w{1,10} ?: )?"  # some agents and PowerShell put a label before the first line of an output
# A commit prints `[main 1a2b3c4] Subject`.
COMMIT_HEADER = re.compile(rf"{LINE_START}\[([^\[\n]{{1,300}}) ({HASH})\] ?(.*)", re.M)
ROOT_COMMIT_NOTE = re.compile(r"(?: \(|\s?（).*[)）]$")
DETACHED_IN_CHINESE = ("分离头指针", "分離開頭指標", "分離頭指標")  # other languages write it with a space
CHANGE_COUNT = re.compile(r"^ ?\d+ (?:files? changed|个文件被修改|個檔案被修改)|^ (?:create|delete) mode \d{6} ", re.M)
MERGE_MADE = re.compile(rf"{LINE_START}Merge made by ", re.M)
# A line of `git log --oneline` or a similar format, with the branch names that `--decorate` adds.
LOG_LINE = re.compile(rf"^(?:\w{{1,10}}: |[*| ]{{0,8}})({HASH}) (?:\((?:HEAD|tag:)[^)\n]*\) )?(.+)", re.M)
LOG_ENTRY = re.compile(rf"^commit ({HASH}).*\n(?:\S.*\n){{1,6}}\n {{4}}(.+)", re.M)
BARE_HASH = re.compile(rf"^({HASH})$", re.M)
PUSHED = re.compile(rf"^ *\+? *{HASH}\.\.\.?({HASH}) +\S+ -> (?!origin/|upstream/)", re.M)
PUSH_WAS_TRIED = re.compile(
    r"failed to push|无法推送|推送一些引用|beim Versenden|\[(?:remote )?rejected\]|has no upstream branch|^To \S+$",
    re.M,
)

NOTHING_COMMITTED = re.compile(
    r"nothing (?:added )?to commit|no changes added to commit|Already up.to.date|cherry-pick is now empty"
    r"|git commit --allow-empty|git cherry-pick --skip|^CONFLICT |Automatic merge failed|Aborting commit"
    r"|无文件要提交|修改尚未加入提交|提交为空|已经是最新的|自动合并失败|终止提交|沒有要提交|修改尚未加入|已經是最新"
    r"|nichts zu committen|keine Änderungen zum Commit|rien à valider|aucune modification n'a été ajoutée"
    r"|nada para hacer commit|sin cambios agregados|нечего коммитить|커밋할 사항 없음",
    re.M,
)
# An error of Git, of the shell or of a hook. A push that fails comes after the commit.
ERROR = re.compile(
    r"^(?:git(?:\.exe)? : |\w{1,10}: )?(?:fatal|error|致命错误|错误|致命錯誤|錯誤|Schwerwiegend|Fehler|erreur) ?[:：]"
    r"(?! ?(?:failed to push|无法推送|The current branch))"
    r"|\.{3}Failed$|^husky - .*(?:failed|exited)|paths are ignored by|Author identity unknown"
    r"|unexpected EOF|unmatched [\"'`]|is not a valid statement separator|不是此版本中的有效语句分隔符",
    re.M,
)
FAILED_CHECK = re.compile(r"\b[1-9]\d* (?:failed|errors?)\b|\bFAIL(?:ED)?\b|command not found|No such file or dir")

_BRANCH_NAME = r"[^\s'\"]{1,300}"
CURRENT_BRANCH = re.compile(
    rf"{LINE_START}(?:On branch|位于分支|位於分支|Auf Branch|Sur la branche|En la rama|Текущая ветка:|현재 브랜치)"
    rf" ({_BRANCH_NAME})$",
    re.M,
)
SWITCHED_TO = re.compile(
    rf"{LINE_START}(?:Switched to (?:a new |and reset )?branch|Already on|Reset branch"
    r"|切换到(?:一个新)?分支|已经位于|切換到(?:一個新)?分支|切換至(?:新)?分支|已經位於|Zu (?:neuem )?Branch"
    r"|Basculement sur la (?:nouvelle )?branche|Cambiado a (?:nueva )?rama|Переключились на (?:новую )?ветку)"
    rf" ?['«]({_BRANCH_NAME})['»]",
    re.M,
)
SHORT_STATUS_BRANCH = re.compile(
    rf"{LINE_START}## (?:No commits yet on )?(\S{{1,300}}?)(?:\.\.\.\S+(?: \[.*\])?)?$", re.M
)
STARRED_BRANCH = re.compile(rf"^\* ([^\s(（]\S{{0,300}})(?: +{HASH} .*)?$", re.M)


class Header(NamedTuple):
    """The line with which Git announces a new commit."""

    branch: str  # blank if none is checked out
    hash: str
    subject: str


def headers_in(output: str) -> list[Header]:
    headers = []
    for place, hash, subject in COMMIT_HEADER.findall(output):
        branch = ROOT_COMMIT_NOTE.sub("", place)
        is_detached = " " in branch or branch in DETACHED_IN_CHINESE
        headers.append(Header("" if is_detached else branch, hash, subject.strip()))
    return list(dict.fromkeys(headers))


def logged_commits(output: str) -> list[tuple[str, str]]:
    """Return the hash and the subject of each commit that `git log` or `git show` printed, newest first."""
    return [(hash, subject.strip()) for hash, subject in LOG_ENTRY.findall(output) + LOG_LINE.findall(output)]


def is_same_subject(printed: str, given: str) -> bool:
    """Return whether Git would print this for a message with that first line.

    Git joins the lines of the first paragraph, and a filter or the agent may have cut the printed line.
    """
    shorter, longer = sorted((printed, given), key=len)
    return bool(shorter) and (shorter == longer or (len(shorter) >= 40 and longer.startswith(shorter)))
