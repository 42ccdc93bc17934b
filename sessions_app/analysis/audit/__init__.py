"""What a session proves and risks: runs, claims and findings."""
