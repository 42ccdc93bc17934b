"""Qwen Code: a file of JSON lines for each session, and one for each subagent."""
