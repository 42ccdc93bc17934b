"""Two runs side by side: their figures, their actions and their changes to files."""
