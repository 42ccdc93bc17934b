"""Markdown files on the disk, and the anchors in their text."""
