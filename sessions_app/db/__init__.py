"""Store records and read them back. All SQL that depends on the database is in a subpackage."""
