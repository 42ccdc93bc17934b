"""Find the worktrees that a script added or listed, and work out the project that a worktree belongs to."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

from sessions_app.analysis.git.outputs import ERROR, HASH
from sessions_app.analysis.git.records import Worktree
from sessions_app.analysis.git.scripts import GitCommand, ScriptResult, absolute_folder
from sessions_app.lib.file_identity import absolute, file_key
from sessions_app.lib.paths import base_name, home_of, project_of

MAX_LISTED = 200
MAX_LINKS = 5
_ABSOLUTE = r"(?:/|[A-Za-z]:/)"
LISTED = re.compile(
    rf"^(?:\w{{1,10}}: )?(?:({_ABSOLUTE}.{{0,500}}?\S) +(?:{HASH} [\[(]|\(bare\))|worktree ({_ABSOLUTE}.+))", re.M
)
# Tools keep the worktrees of all projects in one folder, with a level for the project's name. One has an id before it.
SHARED_FOLDER = re.compile(
    r"(?:[\\/]\.?[\w-]*worktrees|[\\/]conductor[\\/]workspaces)[\\/]"
    r"(?:(?=[a-f]{0,3}\d|[a-f]{4}[\\/])[0-9a-f]{4}[\\/](?P<after_id>[^\\/]+)|(?P<name>[^\\/]+))"
)


def worktrees_in(script: ScriptResult) -> Iterator[Worktree]:
    """Yield the worktrees that `git worktree add` made, and those that `git worktree list` printed."""
    commands = [git for git in script.git if git.verb == "worktree"]
    for git in commands:
        if git.arguments[:1] == ["add"] and not ERROR.search(script.output) and (script.succeeded or script.running):
            yield from _added_worktree(git, script.cwd)
    lists = [git for git in commands if git.arguments[:1] == ["list"]]
    if len(lists) == 1 and not lists[0].command.optional and not _is_filtered(lists[0], script):
        listed = [absolute(plain or porcelain, "") for plain, porcelain in LISTED.findall(script.output)]
        # Git lists the main worktree first.
        yield from (Worktree(folder, listed[0]) for folder in listed[1:MAX_LISTED])


def _is_filtered(git: GitCommand, script: ScriptResult) -> bool:
    return any(each.filters and each.program != "head" for each in script.commands[git.position + 1 :][:1])


def _added_worktree(git: GitCommand, cwd: str) -> Iterator[Worktree]:
    main_folder = git.folder(cwd)
    operands = (
        word
        for before, word in pairwise(git.arguments)
        if not word.startswith("-") and before not in ("-b", "-B", "--reason")
    )
    folder = absolute_folder(next(operands, "."), main_folder)
    if folder and folder != main_folder:
        yield Worktree(folder, main_folder)


class ProjectFinder:
    """Gives the project of a folder, by the known worktrees and the names of the other projects."""

    def __init__(self, main_by_worktree: Mapping[str, str], projects: Collection[str]) -> None:
        self.main_by_key = {file_key(folder): main for folder, main in main_by_worktree.items()}
        self.spelling_by_key = {file_key(project): project for project in projects}
        self.by_name: dict[str, list[str]] = {}
        for project in projects:
            if not SHARED_FOLDER.search(project) and not self._main_folder_of(project):
                self.by_name.setdefault(base_name(project).lower(), []).append(project)

    def project_of(self, folder: str) -> str:
        project = project_of(folder)
        for _ in range(MAX_LINKS):  # a worktree may have been added from another worktree
            main_folder = self._main_folder_of(project)
            if not main_folder:
                break
            project = project_of(main_folder)
        project = self._by_name_in_shared_folder(project)
        return self.spelling_by_key.get(file_key(project), project)

    def _main_folder_of(self, folder: str) -> str:
        """Return the main folder of the known worktree that this folder is in, or ""."""
        key = file_key(folder)
        while key and key not in self.main_by_key:
            key = key.rpartition("/")[0]
        return self.main_by_key.get(key, "")

    def _by_name_in_shared_folder(self, folder: str) -> str:
        """For a folder such as `~/.tool/worktrees/shop/fix`, return the user's only project with the name "shop"."""
        shared = SHARED_FOLDER.search(folder)
        if not shared:
            return folder
        named = self.by_name.get((shared["after_id"] or shared["name"]).lower(), [])
        same_user = [project for project in named if home_of(project).lower() == home_of(folder).lower()]
        candidates = same_user or named
        if len(candidates) == 1:
            return candidates[0]
        # Without such a project, its worktrees still form one group, unless the level may be a branch's name.
        is_tool_folder = re.search(r"[\\/](?:\.|conductor)", folder[: shared.end()])
        id_length = len("/a1b2") if shared["after_id"] else 0
        name_start = shared.start(shared.lastgroup or 0)
        return folder[: name_start - id_length] + folder[name_start : shared.end()] if is_tool_folder else folder
