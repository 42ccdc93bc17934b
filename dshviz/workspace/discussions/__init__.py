"""Discussions: the tree of questions, and what Codex is told with each."""
