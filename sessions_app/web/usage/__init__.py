"""The Usage page: cost, tokens, time and failures across sessions."""
