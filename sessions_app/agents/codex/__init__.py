"""The reader for Codex CLI.

Its logs come in four generations: bare (0.20), early (0.46), legacy (0.130) and paginated (0.177).
"""
