"""Lenient access to decoded JSON, in which any field may be missing or of the wrong type."""

import contextlib
import hashlib
import json
from datetime import UTC, datetime
from typing import Any

from promptlab.core.dates import Dates
from promptlab.core.errors import InputError

Object = dict[str, Any]

_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)
_ASCII_ENCODER = json.JSONEncoder(default=str)


def as_object(value: Any) -> Object:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[Object]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def first(source: Object, *keys: str) -> Any:
    """The value of the first key that has one."""
    for key in keys:
        value = source.get(key)
        if value is not None:
            return value
    return None


def label(source: Object, *keys: str) -> str:
    """The first of the keys that holds a name or a number."""
    for key in keys:
        value = source.get(key)
        if value and type(value) in (str, int):
            return str(value)
    return ""


def dig(value: Any, *path: str) -> Any:
    for key in path:
        value = as_object(value).get(key)
    return value


def parsed(value: Any) -> Any:
    """The object or list that a string holds as JSON; anything else as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def unquoted(value: Any) -> Any:
    """Frameworks that write every value as JSON leave plain text in quotes."""
    if isinstance(value, str) and value.startswith('"'):
        with contextlib.suppress(ValueError):
            return json.loads(value)
    return value


def as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else _ENCODER.encode(value)


def digest(*parts: object) -> str:
    """32 hex digits. Stored ids come from this, so a change would import everything again."""
    return hashlib.sha256(_ASCII_ENCODER.encode(parts).encode()).hexdigest()[:32]


def nanoseconds(value: Any) -> int:
    """A time as text, or in seconds or a finer unit since 1970. Unreadable is 0."""
    number = value
    try:
        if isinstance(value, list):
            return int(value[0]) * 10**9 + int(value[1])
        if isinstance(value, str) and not value.replace(".", "", 1).isdigit():
            when = Dates().read(value)
            number = round(when.timestamp() * 10**6) if when else 0
        elif isinstance(value, str):
            number = float(value) if "." in value else int(value)
        scale = next(scale for scale in (10**9, 10**6, 10**3, 1) if 0 <= number * scale < 10**19)
        return int(number * scale)
    except (ValueError, TypeError, OverflowError, IndexError, StopIteration, InputError):
        return 0


def time_fault(record: Object, *keys: str) -> str:
    """Why the time under the first of these keys cannot be used, or nothing."""
    key = next((key for key in keys if record.get(key)), "")
    if not key or nanoseconds(record[key]):
        return ""
    try:
        Dates().read(record[key], key)
    except InputError as error:
        return str(error)
    return ""  # a blank, or the zero that some languages write for one


def moment(value: Any) -> datetime | None:
    count = nanoseconds(value)
    return datetime.fromtimestamp(count / 10**9, UTC) if count else None
