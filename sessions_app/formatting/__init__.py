"""Stored facts as words, markup and pictures."""
