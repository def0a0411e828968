"""Records on their way to a server.

Writing one never waits; its id makes a repeated delivery harmless.
"""

import json
import os
import time
from collections.abc import Mapping
from pathlib import Path

from promptlab.agents.client import Connection, server_key
from promptlab.agents.home import home, write_private
from promptlab.agents.launcher import usable_connection, wake_sender


def local_folder() -> Path:
    """Records for the server that shares this machine's data folder."""
    return home() / "outbox" / "local"


def folder_for(connection: Connection | None) -> Path:
    """Each server has its own, so a record only ever goes to the one that it was made for."""
    return home() / "outbox" / server_key(connection) if connection else local_folder()


def rejected_folder(connection: Connection | None) -> Path:
    """Records that the server refused.

    They are kept, and `promptlab doctor --resend` queues them again.
    """
    if connection:
        return folder_for(connection) / "rejected"
    return local_folder().with_name("rejected")


def put(kind: str, payload: Mapping[str, object], *, connection: Connection | None = None) -> str:
    """Queue a record for the receiver that a server app registers under `kind`, and return its id.

    It goes to `connection`, or else to the team server that this machine is connected to, or else
    to the local one.
    """
    return put_for(connection or usable_connection(), kind, payload)


def put_for(connection: Connection | None, kind: str, payload: Mapping[str, object]) -> str:
    """As `put`, but None always means the local server."""
    record_id = os.urandom(16).hex()
    record = {"id": record_id, "kind": kind, "created": time.time(), "payload": payload}
    write_private(
        folder_for(connection) / f"{time.time_ns():020d}-{record_id}.json", json.dumps(record)
    )
    if connection:
        wake_sender(connection)
    return record_id


def put_prompt(
    kind: str, fields: Mapping[str, object], *, typed: str, task_id: str, source: str
) -> None:
    """For the history. The secrets in the `typed` prompt are masked in all that came of it."""
    from promptlab.core.secrets import mask_json, secrets_in

    masked = mask_json(dict(fields), secrets_in(typed))
    put(kind, {**masked, "task_id": task_id, "source": source})


def put_or_warn(
    kind: str, payload: Mapping[str, object], *, connection: Connection | None = None
) -> None:
    """For a caller that has a verdict to give, which a full disk must not cost it."""
    try:
        put(kind, payload, connection=connection)
    except OSError as error:
        import logging

        logging.getLogger("promptlab").warning(
            "promptlab could not record this result: %s", error.strerror
        )


def waiting(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted(folder.glob("[0-9]*.json"))


def requeue(connection: Connection | None) -> None:
    """Put the refused records back in the queue."""
    folder = folder_for(connection)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in waiting(rejected_folder(connection)):
        path.replace(folder / path.name)
        path.with_suffix(".reason").unlink(missing_ok=True)
