"""DeepSeek Harness, formats 0 to 4."""
