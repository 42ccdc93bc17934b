"""The names of tables and columns, as SQL statements need them."""

from collections.abc import Iterable


def table_name(model_name: str) -> str:
    return f"sessions_app_{model_name.lower()}"


def column_list(names: Iterable[str]) -> str:
    """Return the names in quotes, with commas between them. Some of our columns, such as `group`, are SQL keywords."""
    return ", ".join(f'"{name}"' for name in names)


def placeholders(count: int) -> str:
    return ", ".join(["?"] * count)


def holds_row_id(column: str) -> bool:
    """Return whether a worker gives an event's number for this column, which is stored as a row id."""
    return column == "id" or column.endswith("_id")
