"""Kimi Code CLI: a folder for each session, with a `wire.jsonl` for the main agent and for each subagent."""
