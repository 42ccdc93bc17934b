"""Hand-written SQL that both databases understand. A parameter is written `?`, `?1` or `:name`."""
