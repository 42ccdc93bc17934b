"""Send the sessions of chosen projects to a team hub."""
