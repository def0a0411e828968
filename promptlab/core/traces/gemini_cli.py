"""Gemini CLI's saved sessions, and its `stream-json` output: one record a line.

A session writes a message again, under the same id, each time that one of its tool calls moves on.
"""

import re
from collections.abc import Iterator

from promptlab.core.audit.interaction import PROVIDER_ERROR, Interaction
from promptlab.core.audit.usage import Usage, token_count, usage_of
from promptlab.core.traces import omissions
from promptlab.core.traces.events import Event, called, returned
from promptlab.core.traces.turns import Conversation
from promptlab.core.traces.values import (
    Object,
    as_object,
    as_text,
    dig,
    digest,
    first,
    label,
    moment,
    objects,
)

# Text that the client adds to the user's.
_INJECTED = re.compile(r"\s*<(session_context|hook_context)>.*</\1>\s*\Z", re.DOTALL)
_FRAME = re.compile(
    r"\A(?:<untrusted_context>\n)?(?:Output: (?:\(empty\))?)?|\n</untrusted_context>\Z"
)
_FOOTER = re.compile(r"\nProcess Group PGID: \d+\Z")
# The last three are the client's notices.
_ROLES = ("user", "gemini", "assistant", "message", "info", "warning", "error")
_EXIT_CODE = re.compile(r"(?m)^Exit Code: -?[1-9]")


def is_record(record: Object) -> bool:
    if record.get("type") == "init":
        return {"session_id", "model"} <= record.keys()
    return {"sessionId", "projectHash"} <= record.keys()


def left_out(record: Object) -> Iterator[str]:
    for message in objects(record.get("messages")) or [record]:
        role = label(message, "role", "type")
        if _words(message) and role not in _ROLES:
            yield omissions.unknown_role(role)


class Session:
    def __init__(self) -> None:
        self._conversation = Conversation(agent="gemini")
        self._latest: Object = {}  # the model's message, until no later record can replace it
        self._streamed: list[str] = []

    def add(self, record: Object) -> Iterator[Interaction]:
        kind = label(record, "type")
        if kind == "message" and record.get("role") == "assistant":
            self._streamed.append(label(record, "content"))
        elif kind == "gemini":
            if not record.get("id") or record["id"] != self._latest.get("id"):
                yield from self._flush()
            self._latest = record
        elif is_record(record):
            yield from self.close()
            self._conversation.conversation_id = label(record, "sessionId", "session_id")
            self._conversation.model = label(record, "model")
            # Older releases save the whole session as one object.
            for message in objects(record.get("messages")):
                yield from self.add(message)
        elif kind in ("user", "message") and record.get("role") in (None, "user"):
            if text := _words(record):
                yield from self._flush()
                own_id = f"gemini-{digest(record['id'], text)}" if record.get("id") else ""
                yield from self._conversation.add(
                    [Event("asked", text)], moment(record.get("timestamp")), own_id
                )
        elif kind == "result":
            yield from self._flush()
            yield from self._conversation.add(_read_streamed(kind, record))
            self._conversation.count_turn(_usage(as_object(record.get("stats"))))
        elif events := _read_streamed(kind, record):
            yield from self._flush()
            yield from self._conversation.add(events)

    def close(self) -> Iterator[Interaction]:
        yield from self._flush()
        yield from self._conversation.close()

    def _flush(self) -> Iterator[Interaction]:
        message, self._latest = self._latest, {}
        text, self._streamed = _words(message) or "".join(self._streamed), []
        self._conversation.model = label(message, "model") or self._conversation.model
        yield from self._conversation.add([Event("said", text)] if text.strip() else [])
        for call in objects(message.get("toolCalls")):
            yield from self._conversation.add(_read_call(call))
        usage = _usage(as_object(message.get("tokens")), self._conversation.model)
        self._conversation.count_call(usage, label(message, "id"))


def _usage(counts: Object, model: str = "") -> Usage | None:
    """A message's or a run's. Thoughts are paid for as output, and only the total has them all."""
    sent = token_count(first(counts, "input_tokens", "input")) + token_count(counts.get("tool"))
    received = token_count(first(counts, "output_tokens", "output"))
    rest = token_count(first(counts, "total_tokens", "total")) - sent if sent else 0
    return usage_of(sent, max(received, rest), counts.get("cached"), model=model)


def _words(message: Object) -> str:
    content = message.get("content")
    parts = [{"text": content}] if isinstance(content, str) else objects(content)
    texts = (label(part, "text") for part in parts if not part.get("thought"))
    return "".join(text for text in texts if not _INJECTED.match(text))


def _read_call(call: Object) -> Iterator[Event]:
    call_id, status = label(call, "id"), call.get("status")
    yield called(call_id, label(call, "name"), call.get("args"))
    if status in ("success", "error", "cancelled"):
        response = as_object(
            dig(next(iter(objects(call.get("result"))), {}), "functionResponse", "response")
        )
        output = first(response, "output", "error")
        if isinstance(output, str):
            output = _FOOTER.sub("", _FRAME.sub("", output))
        # A command that ran is a success to the client, whatever its exit code.
        exited = call.get("name") == "run_shell_command" and _EXIT_CODE.search(
            as_text(output)[-300:]
        )
        yield returned(call_id, output, failed=status != "success" or bool(exited))


def _read_streamed(kind: str, record: Object) -> list[Event]:
    call_id, failed = label(record, "tool_id"), record.get("status") == "error"
    if kind == "tool_use":
        return [called(call_id, label(record, "tool_name"), record.get("parameters"))]
    if kind == "tool_result":
        # The stream has no exit codes, and shows for some tools only what the user would see, which
        # may be nothing.
        error = as_text(dig(record, "error", "message"))
        return [returned(call_id, record.get("output") or None, failed=failed or None, error=error)]
    return [Event("stopped", PROVIDER_ERROR)] if kind == "result" and failed else []
