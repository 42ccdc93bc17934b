"""The workspace: Markdown documents, and discussions that are anchored in them."""
