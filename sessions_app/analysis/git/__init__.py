"""Find what a session did with Git: its branches, commits, pull requests and worktrees."""
