"""The pages. Each has a folder with its view and its presentation code."""
