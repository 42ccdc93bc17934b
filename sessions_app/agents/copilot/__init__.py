"""GitHub Copilot CLI: the `events.jsonl` of each session, with the subagents in it."""
