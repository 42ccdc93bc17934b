"""Make the ORM's queries treat NULL and JSON as SQLite does, so that both databases give the same answers."""

from typing import Any

from django.db.models.expressions import Col, Func, OrderBy, Ref
from django.db.models.fields.json import KeyTransform
from django.db.models.functions import Greatest, Least
from django.db.models.sql import compiler

# These are Django's general ones. Its insert for PostgreSQL fails on a column type that has a collation, as ours has.
from django.db.models.sql.compiler import SQLAggregateCompiler, SQLDeleteCompiler, SQLInsertCompiler, SQLUpdateCompiler

__all__ = ["SQLAggregateCompiler", "SQLCompiler", "SQLDeleteCompiler", "SQLInsertCompiler", "SQLUpdateCompiler"]


class SQLCompiler(compiler.SQLCompiler):
    def compile(self, node: Any) -> Any:
        if isinstance(node, OrderBy) and not (node.nulls_first or node.nulls_last) and _can_be_null(node.expression):
            node = node.copy()
            node.nulls_first, node.nulls_last = (None, True) if node.descending else (True, None)
        elif isinstance(node, KeyTransform):
            node = _on_parsed_json(node)
        sql, parameters = super().compile(node)
        if isinstance(node, Greatest | Least):  # PostgreSQL would ignore an argument that is NULL
            nulls, more_parameters = node.as_sql(self, self.connection, function="num_nulls")
            return f"CASE WHEN {nulls} = 0 THEN {sql} END", [*more_parameters, *parameters]
        return sql, parameters


def _can_be_null(expression: Any) -> bool:
    """A column that cannot be NULL keeps PostgreSQL's own order, because only that can use an index."""
    source = expression.get_source_expressions()[0] if isinstance(expression, Ref) else expression
    return not isinstance(source, Col) or source.target.null


def _on_parsed_json(node: Any) -> Any:
    """Return a look-up of JSON keys that first parses its column, which is text. jsonb refuses an escaped NUL."""
    if not isinstance(node, KeyTransform):
        return Func(node, template=r"replace(%(expressions)s, '\u0000', '\ufffd')::jsonb")
    parsed = node.copy()
    parsed.set_source_expressions([_on_parsed_json(node.lhs)])
    return parsed
