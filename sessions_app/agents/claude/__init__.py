"""The reader for Claude Code, releases 1.0 to 2.1."""
