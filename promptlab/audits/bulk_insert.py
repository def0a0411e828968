"""Making and inserting many rows at once.

`bulk_create` spends longer on building its SQL than the audit takes.
"""

import functools
import json
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from django.db import connection, models

M = TypeVar("M", bound=models.Model)


def new_row(model: type[M], /, **values: Any) -> M:
    """`model(**values)` in half the time, since Django takes values faster by position.

    Give a foreign key by its id, and every field whose default is a function.
    """
    return model(*(_defaults(model) | values).values())


@functools.cache
def _defaults(model: type[models.Model]) -> dict[str, Any]:
    defaults = {}
    for field in model._meta.concrete_fields:
        is_made_afresh = field.has_default() and callable(field.default)
        defaults[field.attname] = None if is_made_afresh else field.get_default()
    return defaults


def insert(rows: Sequence[models.Model]) -> None:
    """Rows of one model, with plain fields.

    One with no primary key does not learn the one that it gets.
    """
    if not rows:
        return
    meta = rows[0]._meta
    quote = connection.ops.quote_name
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    read_values = attrgetter(*(field.attname for field in fields))
    values = [list(read_values(row)) for row in rows]
    for at, field in enumerate(fields):
        adapter = _adapter(field)
        if adapter is None:
            continue
        for row in values:
            if row[at] is not None:
                row[at] = adapter(row[at])
    columns = ", ".join(quote(str(field.column)) for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {quote(meta.db_table)} ({columns}) VALUES ({marks})"
    with connection.cursor() as cursor:
        cursor.executemany(statement, values)


def _adapter(field: "models.Field[Any, Any]") -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        if connection.vendor == "sqlite":
            return json.dumps
        return lambda value: field.get_db_prep_save(value, connection)
    if isinstance(field, models.DateTimeField):
        return connection.ops.adapt_datetimefield_value
    return str if field.choices else None
