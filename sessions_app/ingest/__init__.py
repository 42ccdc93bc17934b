"""The import: find the logs that changed, read them in workers, and write them to the store."""
