"""The context that pages share."""

from typing import Any

from dshviz.workspace import labels
from dshviz.workspace.change_counter import change_count
from dshviz.workspace.models import Document
from dshviz.workspace.preferences import load_preferences, quick_actions
from dshviz.workspace.runs import control
from dshviz.workspace.web import links
from dshviz.workspace.web.references import unsent_references


def live_context() -> dict[str, Any]:
    """Return what every page needs to follow changes. Call it before reading anything else, so that none is missed."""
    count = change_count()
    run = control.blocking_run()
    return {
        "change_count": count,
        "blocking_run": run,
        "blocking_url": run and links.run_url(run),
        **template_helpers(),
    }


def template_helpers() -> dict[str, Any]:
    return {"workspace_labels": labels, "links": links}


def composer_context(document: Document) -> dict[str, Any]:
    """Return what the forms that send something to Codex show."""
    return {
        "quick_actions": quick_actions(),
        "unsent_references": unsent_references(document),
        "preferences": load_preferences(),
    }
