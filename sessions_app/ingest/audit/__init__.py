"""This is the part of the audit that needs a whole session and its subagents. It runs after each import."""
