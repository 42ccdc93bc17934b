"""The page of failures that recur across sessions."""
