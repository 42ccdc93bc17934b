"""The list of sessions, which is the home page."""
