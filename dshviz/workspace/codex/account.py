"""Check that Codex can be used, and ask which models it offers."""

import re
from typing import NamedTuple

from dshviz import __version__
from dshviz.workspace.codex.errors import CodexError, Problem
from dshviz.workspace.codex.process import CodexProcess

# An older Codex ignores the turn at which a thread should be forked, so a branch would see its siblings.
MIN_VERSION = (0, 143, 0)
VERSION_IN_USER_AGENT = re.compile(r"/(\d+)\.(\d+)\.(\d+)")


class ModelInfo(NamedTuple):
    name: str
    title: str
    efforts: list[str]
    default_effort: str


def connect(codex: CodexProcess) -> None:
    """Start the conversation with Codex. Raise CodexError if it is too old or logged out."""
    client = {"name": "dshviz", "version": __version__}
    user_agent = codex.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})["userAgent"]
    version = VERSION_IN_USER_AGENT.search(user_agent)
    if not version or tuple(map(int, version.groups())) < MIN_VERSION:
        raise CodexError(Problem.TOO_OLD, user_agent)
    codex.notify("initialized")
    login = codex.call("account/read")
    # A custom provider has no account either, and needs none.
    if login.get("requiresOpenaiAuth") and not login.get("account"):
        raise CodexError(Problem.LOGGED_OUT)


def list_models(codex: CodexProcess) -> list[ModelInfo]:
    page = codex.call("model/list")
    entries = page["data"]
    while page.get("nextCursor"):
        page = codex.call("model/list", cursor=page["nextCursor"])
        entries += page["data"]
    return [
        ModelInfo(
            name=entry["model"],
            title=entry["displayName"],
            efforts=[option["reasoningEffort"] for option in entry["supportedReasoningEfforts"]],
            default_effort=entry["defaultReasoningEffort"],
        )
        for entry in entries
    ]
