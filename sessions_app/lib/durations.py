"""Lengths of time in milliseconds, which is the unit of all stored times."""

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
