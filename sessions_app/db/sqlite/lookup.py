"""Let a query sort by values that only Python knows."""

from collections.abc import Callable, Mapping
from typing import Any

from django.db.models import BigIntegerField, Func

from sessions_app.db.sqlite.database import raw_connection


class ValueById(Func):
    """An SQL expression that looks up each row's id in a Python mapping.

    `values` is called to get the mapping when the SQL is built. A row that is not in the mapping gets -1.
    """

    function = "value_by_id"

    def __init__(self, values: Callable[[], Mapping[int, int]]) -> None:
        super().__init__("pk", output_field=BigIntegerField())
        self.values = values

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        values = self.values()
        raw_connection().create_function(self.function, 1, lambda pk: values.get(pk, -1))
        return super().as_sqlite(compiler, connection, **extra)
