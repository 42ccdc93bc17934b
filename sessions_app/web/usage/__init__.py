"""The Usage and Prompts pages."""
