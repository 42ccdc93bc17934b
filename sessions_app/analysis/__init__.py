"""Pure functions of records and text."""
