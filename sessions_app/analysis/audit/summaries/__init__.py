"""What test runners, compilers, type checkers and linters say about their own runs."""

from sessions_app.analysis.audit.summaries.reading import Summary, summaries_in

__all__ = ["Summary", "summaries_in"]
