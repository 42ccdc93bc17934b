"""The reader for DeepSeek Harness (DSH), formats 0 to 4."""
