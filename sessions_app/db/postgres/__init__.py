"""The store in PostgreSQL, which several processes can share. Only this package knows its dialect."""
