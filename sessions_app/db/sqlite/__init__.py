"""All hand-written SQL. To support another database, only this package has to be written again."""
