"""Find the pull requests and merge requests that a call opened."""

import re
from collections.abc import Sequence

from sessions_app.analysis.git.records import PullRequest
from sessions_app.analysis.git.scripts import option_value
from sessions_app.analysis.shell.parsing import Command

MAX_TITLE_LENGTH = 300
# The pages of GitHub, GitLab, Gitea, Gitee and Bitbucket. It matches no user name or password before the host.
URL = (
    r"https?://[\w.-]{1,200}(?::\d{1,5})?/[\w./~-]{1,300}?/(?:pulls?|merge_requests|pull-requests)/(\d{1,9})(?![\w/#])"
)
ANY_URL = re.compile(URL, re.ASCII)
# A tool prints the new page alone on a line. An API's answer has it in a field.
OWN_URL = re.compile(rf'(?:^\s{{0,9}}(?:\w{{1,10}}: +)?|"(?:html|web)_url": ?")({URL})', re.M | re.ASCII)
OPENING_COMMAND = re.compile(
    r"gh (?:(?:-R|--repo) \S+ )?pr (?:create|new)\b|glab mr (?:create|new)\b|hub pull-request\b"
    r"|tea (?:pr|pulls?) create\b|gitee pr create\b|git push .*merge_request\.create"
    r"|gh api (?=.*/pulls(?: |$))(?=.*-[fF] title=|.*(?:-X|--method) ?POST)"
    r"|curl (?=.*/(?:pulls|merge_requests)(?: |$))(?=.*(?:-X ?POST|-d |--data))"
)
OPENING_TOOL = re.compile(r"create_?(?:pull_?request|merge_?request|pr)$", re.I)
NOT_OPENED = re.compile(r"already exists|Would have created", re.I)


def pull_requests_in(script: Sequence[Command], output: str) -> list[PullRequest]:
    """Return the pull requests that a script opened."""
    opening = [command for command in script if OPENING_COMMAND.match(" ".join(command.line[:2000].split()))]
    if not opening:
        return []
    numbers = {}
    for found in OWN_URL.finditer(output):
        # Where one exists already, the tool says so and gives its page on the next line.
        if not NOT_OPENED.search(output, max(found.start() - 60, 0), found.start() + 1):
            numbers[found[1]] = int(found[2])
    is_loop = any(command.optional for command in opening)
    titles = [option_value(command.expanded, "t", "--title") or "" for command in opening]
    # Other commands of the script may print the pages of older pull requests, and the newest have the highest numbers.
    newest = sorted(numbers, key=numbers.__getitem__)[0 if is_loop else -len(opening) :]
    opened = [url for url in numbers if url in newest]
    if len(opened) != len(opening):
        titles = [""] * len(opened)
    return [PullRequest(url, numbers[url], title[:MAX_TITLE_LENGTH]) for url, title in zip(opened, titles, strict=True)]


def pull_requests_of_tool(name: str, output: str) -> list[PullRequest]:
    """Return the pull request that a tool such as an MCP server's `create_pull_request` opened."""
    if not OPENING_TOOL.search(name) or NOT_OPENED.search(output, 0, 300):
        return []
    pages = (found for found in ANY_URL.finditer(output) if "/repos/" not in found[0])
    return [PullRequest(found[0], int(found[1])) for found in pages][:1]
