"""Let a query sort by values that only Python knows."""

from collections.abc import Callable, Mapping
from typing import Any

from django.db.models import BigIntegerField, Func

from sessions_app.db.store import statements


class ValueById(Func):
    """An SQL expression that looks up each row's id in a Python mapping.

    `values` is called to get the mapping when the SQL is built. A row that is not in the mapping gets -1.
    """

    def __init__(self, values: Callable[[], Mapping[int, int]]) -> None:
        super().__init__("pk", output_field=BigIntegerField())
        self.values = values

    def as_sql(self, compiler: Any, *_: Any, **__: Any) -> Any:
        column, _no_parameters = compiler.compile(self.get_source_expressions()[0])
        lookup, parameters = statements.value_by_id(column, self.values())
        return f"coalesce({lookup}, -1)", parameters
