"""The workspace's tables. They hold the user's own data, which cannot be derived again."""

from dshviz.workspace.models.documents import Anchor, Document, Folder

__all__ = ["Anchor", "Document", "Folder"]
