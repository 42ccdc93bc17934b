"""Receive the sessions that members push. All state is in the database, so any process can answer any request."""
