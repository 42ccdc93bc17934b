"""The Pi coding agent, session versions 1 to 3."""
