"""A read-only Django admin. It has no accounts: the site's own access rule decides who gets here."""

from django.db.models import Model

from sessions_app import models
from sessions_app.admin.open_site import ReadOnlyAdmin, site
from sessions_app.admin.sessions import DerivedAdmin, EventAdmin, SessionAdmin, SessionRowAdmin

__all__ = ["site"]


def register(
    model: type[Model], base: type[ReadOnlyAdmin], columns: tuple[str, ...], filters: str, searched: str
) -> None:
    """Add a model to the admin. `filters` and `searched` are field names with spaces between them."""
    site.register(model, base, list_display=columns, list_filter=filters.split(), search_fields=searched.split())


site.register(models.Session, SessionAdmin)
site.register(models.Event, EventAdmin)
register(
    models.Turn,
    DerivedAdmin,
    ("status", "prompt", "started_at", "active_ms", "steps"),
    "status",
    "prompt error",
)
register(models.Step, DerivedAdmin, ("model", "started_at", "ended_at"), "model", "model")
register(
    models.ToolCall,
    DerivedAdmin,
    ("name", "subject", "status", "exit_code", "started_at", "duration_ms"),
    "status kind",
    "name subject preview",
)
register(models.FileChange, DerivedAdmin, ("path", "added", "removed"), "session__source", "path")
register(
    models.Approval,
    DerivedAdmin,
    ("tool", "reason", "outcome", "wait_ms", "asked_at"),
    "outcome",
    "tool reason",
)
register(models.TodoSnapshot, DerivedAdmin, ("items",), "session__source", "items")
register(
    models.Usage,
    DerivedAdmin,
    ("purpose", "model", "input", "cache_read", "cache_write", "output", "time"),
    "purpose model",
    "model",
)
register(
    models.Run, DerivedAdmin, ("kind", "command", "verdict", "passed", "failed"), "kind verdict", "command summary"
)
register(models.Edit, DerivedAdmin, ("kind", "path"), "kind", "path")
register(models.Claim, DerivedAdmin, ("text", "kind", "state", "objection"), "kind state objection", "text")
register(models.Finding, DerivedAdmin, ("kind", "rule", "detail"), "kind rule", "detail")
register(models.Failure, DerivedAdmin, ("signature", "cause", "fix_kind"), "cause fix_kind", "signature")
register(models.Checkout, DerivedAdmin, ("branch",), "session__source", "branch")
register(models.Commit, DerivedAdmin, ("hash", "message", "branch", "time"), "kind counted", "hash message branch")
register(models.PullRequest, DerivedAdmin, ("url", "title", "time"), "counted", "url title")
register(models.Worktree, SessionRowAdmin, ("folder", "main_folder"), "session__source", "folder main_folder")
register(models.MessageKey, DerivedAdmin, ("digest", "time"), "secondhand", "digest")
register(
    models.KeptLog,
    SessionRowAdmin,
    ("generation", "session", "revision", "lines", "size", "torn"),
    "torn version",
    "session__title",
)
register(
    models.Block,
    SessionRowAdmin,
    ("__str__", "session", "revision", "lines", "first_seq"),
    "revision",
    "session__title",
)
register(models.Mark, SessionRowAdmin, ("member", "session", "starred", "name"), "member", "name")
register(models.SideFile, SessionRowAdmin, ("name", "session"), "session__source", "name")
register(
    models.NumberedEvent, SessionRowAdmin, ("__str__", "session", "line", "kind", "ordinal"), "kind", "session__title"
)
register(models.Folder, ReadOnlyAdmin, ("path", "source", "machine", "given", "dropped"), "given dropped", "path")
register(models.SourceFile, ReadOnlyAdmin, ("path", "source", "state", "reason"), "state source", "path reason")
register(models.Forgotten, ReadOnlyAdmin, ("key", "source"), "source", "key")
register(models.Peer, ReadOnlyAdmin, ("name", "address", "pulled_at", "outcome"), "failed", "name address")
register(models.PushedVersion, ReadOnlyAdmin, ("key", "owner", "path", "changed_at"), "owner", "key path")
register(models.UploadPiece, ReadOnlyAdmin, ("digest", "owner", "size", "received_at"), "owner", "digest")
register(models.Slot, SessionRowAdmin, ("model", "session", "start", "calls", "input", "output"), "model", "model")
register(models.Price, ReadOnlyAdmin, ("model", "since", "input", "output", "peak_hours"), "since", "model")
register(models.UserRule, ReadOnlyAdmin, ("text", "sort", "tool", "pattern", "enabled"), "sort enabled", "text pattern")
