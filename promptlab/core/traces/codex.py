"""Codex rollouts, old and new, and the output of `codex exec --json`: one record a line.

A rollout records most things twice: as an item for the model, and as an event for the user's
screen.
"""

import re
from collections.abc import Iterator

from promptlab.core.audit.interaction import PROVIDER_ERROR, Interaction
from promptlab.core.audit.usage import RunningTotal, provider_usage
from promptlab.core.traces import omissions
from promptlab.core.traces.events import INTERRUPTED, Event, called, returned
from promptlab.core.traces.messages import read_message
from promptlab.core.traces.turns import Conversation
from promptlab.core.traces.values import (
    Object,
    as_list,
    as_object,
    as_text,
    dig,
    digest,
    first,
    label,
    moment,
)

_ENVELOPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
# Context that the client sends in the user's name:
# one element such as <environment_context>, or a project's notes.
_INJECTED = re.compile(
    r"\s*(?:<(\w{1,40}_\w{1,40}|skill|permissions instructions)\b[^>]*>.*</\1>\s*\Z"
    r"|</?image\b[^>]*>\s*\Z"
    r"|# AGENTS\.md instructions|Warning: apply_patch was requested)",
    re.DOTALL,
)
_IDE_REQUEST = "## My request for Codex:"
_TOOL_EVENTS = {
    **dict.fromkeys(("execcommandend", "commandexecution"), "exec_command"),
    **dict.fromkeys(("patchapplyend", "filechange"), "apply_patch"),
    **dict.fromkeys(("mcptoolcallend", "mcptoolcall"), "mcp"),
    "collabtoolcall": "subagent",
}


def is_record(record: Object) -> bool:
    if "record_type" in record or record.get("type") == "thread.started":
        return True
    # The oldest rollouts start with a bare header, and their items have no envelope.
    is_header = (
        {"id", "timestamp", "instructions"}
        <= record.keys()
        <= {"id", "timestamp", "instructions", "git"}
    )
    return is_header or (record.get("type") in _ENVELOPES and "payload" in record)


def left_out(record: Object) -> Iterator[str]:
    kind, payload = label(record, "type"), as_object(record.get("payload")) or record
    is_between_agents = payload.get("type") == "agent_message"
    if (kind == "response_item" or "role" in record) and not is_between_agents:
        yield from omissions.in_message(payload)
    elif kind == "item.completed":
        # Unlike a rollout, this stream has no second record of a call.
        item = as_object(record.get("item"))
        if label(item, "type").endswith("_call") and not _read_event(item):
            yield omissions.unread_call(label(item, "type"))


class Rollout:
    def __init__(self) -> None:
        self._conversation = Conversation(agent="codex")
        self._turns = 0
        self._prompt_from = ""
        self._calls: set[str] = set()
        self._so_far = RunningTotal()

    def add(self, record: Object) -> Iterator[Interaction]:
        kind, payload = label(record, "type"), as_object(record.get("payload")) or record
        if kind in ("session_meta", "thread.started") or (not kind and "instructions" in record):
            session = label(payload, "id", "thread_id")
            if session != self._conversation.conversation_id:
                yield from self._conversation.end_turn()
                self._conversation.conversation_id, self._turns = session, 0
                self._so_far = RunningTotal()
        elif kind == "turn_context":
            self._conversation.model = label(payload, "model") or self._conversation.model
        elif kind == "turn.completed":
            self._conversation.count_turn(self._so_far.advance(provider_usage(record.get("usage"))))
        elif payload.get("type") == "token_count":
            self._count(as_object(payload.get("info")))
        elif kind in ("event_msg", "item.completed", "turn.failed"):
            yield from self._take(
                _read_event(as_object(payload.get("item")) or payload), record, "event"
            )
            if payload.get("type") in ("task_complete", "turn_complete"):
                yield from self._conversation.end_turn()
        elif kind == "response_item" or payload is record:
            yield from self._take(read_message(_without_context(payload)), record, "item")

    def close(self) -> Iterator[Interaction]:
        return self._conversation.close()

    def _count(self, info: Object) -> None:
        """A count is written again whenever the rate limits change, even as the next turn opens."""
        model, turn = self._conversation.model, self._conversation.turn
        added = self._so_far.advance(provider_usage(info.get("total_token_usage"), model))
        if added and (turn is None or turn.events):
            # The total may hold calls from before the part of the rollout that is being read.
            last = provider_usage(info.get("last_token_usage"), model)
            self._conversation.count_call(last or added)

    def _take(self, events: list[Event], record: Object, channel: str) -> Iterator[Interaction]:
        for event in events:
            turn = self._conversation.turn
            if event.kind == "called" and event.call_id:
                if event.call_id in self._calls:
                    continue
                self._calls.add(event.call_id)
            if event.kind != "asked":
                yield from self._conversation.add([event])
                continue
            text = event.text
            if _IDE_REQUEST in text:
                text = text.rpartition(_IDE_REQUEST)[2].strip()
            if turn and not turn.events and self._prompt_from not in ("", channel):
                self._prompt_from = ""  # the second record of one prompt
                continue
            self._turns += 1
            self._prompt_from = channel
            self._calls.clear()
            session = self._conversation.conversation_id or record.get("timestamp")
            own_id = f"codex-{digest(session, self._turns, text)}" if session else ""
            yield from self._conversation.add(
                [Event("asked", text)], moment(record.get("timestamp")), own_id
            )


def _without_context(item: Object) -> Object:
    if item.get("role") != "user":
        return item
    parts = as_list(item.get("content")) or [{"text": item.get("content")}]
    return {
        **item,
        "content": [part for part in parts if not _INJECTED.match(label(as_object(part), "text"))],
    }


def _read_event(event: Object) -> list[Event]:
    kind = label(event, "type").replace("_", "").lower()
    if kind in ("usermessage", "agentmessage"):
        role = "user" if kind == "usermessage" else "assistant"
        content = first(event, "message", "content", "text")
        return read_message(
            _without_context({"role": role, "content": content, "phase": event.get("phase")})
        )
    if kind in _TOOL_EVENTS:
        return _read_tool_event(event, _TOOL_EVENTS[kind])
    if kind == "websearch" and "query" in event:
        call_id = label(event, "id")
        return [called(call_id, "web_search", {"query": event["query"]}), returned(call_id, None)]
    if kind == "turnaborted":
        return [Event("stopped", INTERRUPTED)]
    if kind in ("taskcomplete", "turncomplete") and label(event, "last_agent_message"):
        return [Event("said", label(event, "last_agent_message"))]
    if kind in ("error", "turn.failed") or (kind == "taskcomplete" and event.get("error")):
        return [Event("stopped", PROVIDER_ERROR)]
    return []


def _read_tool_event(event: Object, name: str) -> list[Event]:
    """These know whether the call failed, which the item for the model does not say."""
    call = as_object(event.get("invocation")) or event
    outcome = as_object(event.get("result"))
    result = first(outcome, "Ok", "Err") or outcome or first(event, "aggregated_output", "stdout")
    failed = (
        event.get("exit_code") not in (0, None)
        or event.get("success") is False
        or event.get("status") in ("failed", "declined")
        or "Err" in outcome
        or dig(result, "isError") is True
    )
    call_id, name = label(event, "call_id", "id"), label(call, "tool") or name
    arguments = {"command": call["command"]} if "command" in call else call.get("arguments")
    error = as_text(event.get("stderr") or event.get("error")) if failed else ""
    return [
        called(call_id, name, arguments),
        returned(call_id, result, name=name, failed=failed, error=error),
    ]
