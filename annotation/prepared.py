"""Queries whose SQL is built once. On the path of an answer, building it costs far more than running it."""

import inspect
import threading
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import wraps
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, QuerySet

Row = TypeVar("Row")


class _Hole(Expression):
    def __init__(self, position: int) -> None:
        super().__init__(Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """`build` may only compare fields with its arguments, which are later numbers, text or times."""
    own = threading.local()  # a compiler belongs to its thread's connection

    @wraps(build)
    def fetch(*values: object) -> list[Row]:
        if not hasattr(own, "fetch"):
            own.fetch = _compile(build(*map(_Hole, range(len(inspect.signature(build).parameters)))))
        return own.fetch(values)

    return fetch


def _compile(rows: Any) -> Callable[[Sequence[object]], list[Any]]:
    """Django reads and converts the rows as ever, through a compiler that already knows its SQL."""
    compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
    sql, parameters = compiler.as_sql()
    converters = compiler.get_converters([column for column, *_ in compiler.select[: compiler.col_count]])
    compiler.get_converters = lambda columns: converters
    rows.query.get_compiler = lambda *_, **__: compiler

    def fetch(values: Sequence[object]) -> list[Any]:
        filled = _adapted([values[each.position] if isinstance(each, _Hole) else each for each in parameters])
        compiler.connection, compiler.as_sql = connections[DEFAULT_DB_ALIAS], lambda: (sql, filled)
        return list(rows._iterable_class(rows))

    return fetch


def execute(sql: str, *values: object) -> int:
    """A plain statement that both databases know. Gives the number of rows that it changed."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, _adapted(values))
        return cursor.rowcount


def _adapted(values: Sequence[object]) -> list[Any]:
    adapt = connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value
    return [adapt(value) if isinstance(value, datetime) else value for value in values]
