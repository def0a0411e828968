"""Ids for rows that have none, made from their content. Equal rows of one file are numbered."""

import sqlite3
from datetime import UTC, datetime

from promptlab.core.audit.interaction import Interaction
from promptlab.core.traces.values import Object, digest

# A change to these would store files that were imported before once more.
_IDENTITY = (
    *("id", "agent", "task_id", "model", "trace_id", "conversation_id", "timestamp"),
    *("prompt", "response", "context", "tools", "unfinished"),
)


class RowIds:
    """The counts wait in a temporary file, so that memory does not grow with the rows."""

    def __init__(self) -> None:
        self._counts = sqlite3.connect("", check_same_thread=False)
        self._counts.execute("CREATE TABLE seen (content TEXT PRIMARY KEY, times) WITHOUT ROWID")

    def of(self, found: Interaction, row: Object) -> tuple[str, str | None]:
        """Its id, and the one that 0.1.0 gave it if that read less of the row."""
        fields = found.to_dict()
        content = {key: fields[key] for key in _IDENTITY}
        former = content | {"timestamp": _former_timestamp(row.get("timestamp"))}
        if row.get("tools") is None:
            former["tools"] = None
        return self._next(content), None if former == content else self._next(former)

    def close(self) -> None:
        self._counts.close()

    def _next(self, fields: Object) -> str:
        content = digest(fields)
        times = 1
        if not self._counts.execute("INSERT OR IGNORE INTO seen VALUES (?, 1)", [content]).rowcount:
            self._counts.execute("UPDATE seen SET times = times + 1 WHERE content = ?", [content])
            [(times,)] = self._counts.execute("SELECT times FROM seen WHERE content = ?", [content])
        return f"row-{digest(content, times)}"


def _former_timestamp(value: object) -> str | None:
    """0.1.0 read ISO 8601, and Unix time in seconds or milliseconds."""
    if value is None:
        return None
    try:
        if isinstance(value, int | float):
            moment = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        else:
            moment = datetime.fromisoformat(str(value).strip())
        return (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat()
    except (ValueError, OverflowError, OSError):
        return None
