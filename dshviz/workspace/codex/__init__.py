"""A client for `codex app-server`. It knows nothing of Django, documents or discussions."""
