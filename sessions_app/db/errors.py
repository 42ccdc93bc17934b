"""Tell what a database error means, whether it comes through Django or straight from the driver."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from django.db import Error, connection

from sessions_app.db.interface import ErrorKind
from sessions_app.db.store import database

P = ParamSpec("P")
T = TypeVar("T")
STORE_ERRORS: tuple[type[Exception], ...] = (Error, *database.ERRORS)
MAX_DEADLOCKS = 5


def is_unreachable(error: BaseException | None) -> bool:
    return isinstance(error, STORE_ERRORS) and database.error_kind(error) is ErrorKind.UNREACHABLE


def retry_on_deadlock(write: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function that can safely run again after its transaction has been rolled back."""

    @wraps(write)
    def retrying(*args: P.args, **kwargs: P.kwargs) -> T:
        for _ in range(MAX_DEADLOCKS):
            try:
                return write(*args, **kwargs)
            except STORE_ERRORS as error:
                # Only the outermost transaction can start again.
                if database.error_kind(error) is not ErrorKind.DEADLOCK or connection.in_atomic_block:
                    raise
        return write(*args, **kwargs)

    return retrying
