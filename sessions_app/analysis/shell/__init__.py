"""The commands that a shell script runs."""
