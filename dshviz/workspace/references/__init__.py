"""References: text from documents, discussions and sessions that goes to Codex with a request."""
