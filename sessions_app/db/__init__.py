"""How records are stored and read back. Only its subpackages know a database's own SQL."""
