"""Copilot CLI's `events.jsonl`, and its `--output-format json` output: one event a line."""

import re
from collections.abc import Iterator

from promptlab.core.audit.interaction import PROVIDER_ERROR, Interaction
from promptlab.core.traces.events import INTERRUPTED, Event, called, returned
from promptlab.core.traces.turns import Conversation
from promptlab.core.traces.values import (
    Object,
    as_object,
    as_text,
    dig,
    digest,
    label,
    moment,
    objects,
)

_FOOTER = re.compile(r"\n?<(?:shellId: \w+ completed|exited) with exit code (-?\d+)>\Z")
_STOPS = {"abort": INTERRUPTED, "session.error": PROVIDER_ERROR}


def is_record(record: Object) -> bool:
    return {"data", "parentId"} <= record.keys() and label(record, "type").startswith(
        ("session.", "user.")
    )


class EventLog:
    def __init__(self) -> None:
        self._conversation = Conversation(agent="copilot")
        self._requested: set[str] = set()

    def add(self, record: Object) -> Iterator[Interaction]:
        kind, data = label(record, "type"), as_object(record.get("data"))
        if record.get("agentId") or data.get("parentToolCallId"):
            return  # a subagent's work is the result of the call that started it
        if kind == "session.start":
            yield from self._conversation.end_turn()
            self._conversation.conversation_id = label(data, "sessionId")
        elif kind == "user.message":
            text = label(data, "content")
            if text.strip():
                own_id = f"copilot-{digest(record['id'], text)}" if record.get("id") else ""
                yield from self._conversation.add(
                    [Event("asked", text)], moment(record.get("timestamp")), own_id
                )
        elif kind == "assistant.message":
            self._conversation.model = label(data, "model") or self._conversation.model
            events = list(_read_message(data))
            self._requested.update(event.call_id for event in events)
            yield from self._conversation.add(events)
        elif kind == "tool.execution_start":
            # Usually a repeat of a message's request.
            call = called(label(data, "toolCallId"), label(data, "toolName"), data.get("arguments"))
            yield from self._conversation.add([] if call.call_id in self._requested else [call])
        elif kind == "tool.execution_complete":
            yield from self._conversation.add([_read_result(data)])
        elif kind in _STOPS:
            yield from self._conversation.add([Event("stopped", _STOPS[kind])])

    def close(self) -> Iterator[Interaction]:
        return self._conversation.close()


def _read_message(data: Object) -> Iterator[Event]:
    text = label(data, "content")
    if text.strip():
        yield Event("said", text)
    for call in objects(data.get("toolRequests")):
        yield called(label(call, "toolCallId"), label(call, "name"), call.get("arguments"))


def _read_result(data: Object) -> Event:
    output, failed = dig(data, "result", "content"), data.get("success") is False
    # A command that ran is a success to the client, whatever its exit code.
    if isinstance(output, str) and (footer := _FOOTER.search(output, max(0, len(output) - 100))):
        output, failed = output[: footer.start()], failed or footer[1] != "0"
    return returned(
        label(data, "toolCallId"),
        output,
        failed=failed,
        error=as_text(dig(data, "error", "message")),
    )
