"""Outcomes: proposals, changes to documents, and executions."""
