"""The routes of agent-session-query, so that its clients work unchanged."""
