"""The member of a hub for whom the store is read, and the fields that have a value of their own for each member."""

from contextvars import ContextVar
from typing import Any, NamedTuple

from django.db import models
from django.db.models.expressions import Col


class Viewer(NamedTuple):
    name: str
    is_admin: bool


# A hub sets this for each request. It is None in commands, and wherever there are no members.
current_viewer: ContextVar[Viewer | None] = ContextVar("current_viewer", default=None)


class _MarkColumn(Col):
    def as_sql(self, compiler: Any, connection: Any) -> Any:
        stored, params = super().as_sql(compiler, connection)
        viewer = current_viewer.get()
        if viewer is None:
            return stored, params
        session_id = f"{stored.rpartition('.')[0]}.id"
        marks = "FROM sessions_app_mark AS mark WHERE mark.member = %s"
        # The first test reads the member's marks once, so only their marked sessions cost a look-up.
        is_marked = f"{session_id} IN (SELECT mark.session_id {marks})"
        value = f"(SELECT mark.{self.target.column} {marks} AND mark.session_id = {session_id})"
        default = "false" if isinstance(self.target, models.BooleanField) else "''"
        return f"(CASE WHEN {is_marked} THEN {value} ELSE {default} END)", [viewer.name, viewer.name]


class _ReadFromMark:
    """Makes every query that selects, filters or sorts by this field of a session use the viewer's `Mark`."""

    def get_col(self: Any, alias: str, output_field: Any = None) -> Col:
        return _MarkColumn(alias, self, output_field)

    def deconstruct(self: Any) -> Any:
        """To migrations it is a plain field."""
        name, _path, args, kwargs = super().deconstruct()  # type: ignore[misc]
        return name, f"django.db.models.{self.get_internal_type()}", args, kwargs


class OwnBooleanField(_ReadFromMark, models.BooleanField):  # type: ignore[type-arg]
    pass


class OwnTextField(_ReadFromMark, models.TextField):  # type: ignore[type-arg]
    pass
