"""The part of `promptlab doctor` that asks the server for telemetry which it could not read."""

from promptlab.agents.client import Connection, ServerError, call
from promptlab.cli._diagnosis import Diagnosis
from promptlab.core.errors import InputError
from promptlab.core.traces.values import dig, label, objects


def trace_findings(connection: Connection | None, *, timeout: float) -> list[Diagnosis]:
    """With no connection, the local server's database is read, since its API needs a token."""
    try:
        unread = _from_server(connection, timeout) if connection else _from_database()
    except InputError as error:
        return [Diagnosis("traces", "warning", f"Could not ask for unread telemetry. {error}")]
    return [Diagnosis("traces", "warning", *map(_one_line, texts)) for texts in unread]


def _from_server(connection: Connection, timeout: float) -> list[tuple[str, str]]:
    try:
        answer = call(connection, "GET", "/api/v1/otlp/unread", timeout=timeout)
    except ServerError as error:
        if error.status != 404:
            raise
        return []  # an older release, which has a warning of its own
    senders = objects(dig(answer, "items"))
    return [(label(sender, "message"), label(sender, "advice")) for sender in senders]


def _from_database() -> list[tuple[str, str]]:
    from promptlab.site import bootstrap

    with bootstrap.database():
        from promptlab.audits.unread.senders import unread_senders

        return [(sender.message, sender.advice) for sender in unread_senders()]


def _one_line(text: str) -> str:
    """A service chooses its own name, which must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
