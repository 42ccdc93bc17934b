"""All SQL that is written by hand, and so all that another database would need in its own dialect."""
