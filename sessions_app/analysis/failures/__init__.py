"""Recognise the same failure in different sessions, and find what made it work."""
