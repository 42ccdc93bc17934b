"""The pages of the workspace, and the addresses that their scripts call."""
