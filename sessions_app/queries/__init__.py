"""All reads of the store, shared by the pages, the API, exports and commands. Nothing here writes to the store."""
