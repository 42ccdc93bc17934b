"""Other machines: the ones the user has added, and fetching their logs."""
