"""The page that leads from a file or a line to the prompts behind it."""
