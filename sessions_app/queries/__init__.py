"""Every read, written once for pages, the API, exports and commands."""
