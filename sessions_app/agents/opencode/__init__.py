"""OpenCode: its database, the JSON files of releases before 1.2, and what `opencode export` writes."""
