"""Build the parts of SQL statements that several modules need."""

from collections.abc import Iterable


def table_name(model_name: str) -> str:
    return f"sessions_app_{model_name.lower()}"


def column_list(names: Iterable[str]) -> str:
    """Return the names in quotes, with commas between them. Some of our columns, such as `group`, are SQL keywords."""
    return ", ".join(f'"{name}"' for name in names)


def placeholders(count: int) -> str:
    return ", ".join(["?"] * count)
