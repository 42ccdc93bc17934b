"""Turns stored facts into text and HTML for people to read."""
