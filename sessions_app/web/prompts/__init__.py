"""The Prompts page: the first prompt of each session, by project."""
