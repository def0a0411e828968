"""Saved conversations: a list of messages, or a request to a model's API with its response."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from promptlab.core.audit.interaction import Interaction
from promptlab.core.audit.usage import provider_usage
from promptlab.core.dates import Dates
from promptlab.core.errors import InputError
from promptlab.core.traces import omissions, swe_agent
from promptlab.core.traces.events import Event, stopped
from promptlab.core.traces.messages import is_message, read_message, read_response, role_of
from promptlab.core.traces.turns import Conversation
from promptlab.core.traces.values import (
    Object,
    as_list,
    as_object,
    dig,
    first,
    label,
    objects,
    parsed,
)

_LISTS = (
    "messages",
    "input",
    "traj",
    "conversation",
    "conversations",
    "items",
    "contents",
    "history",
    "data",
)
_TOOL_DEFINITION = {"parameters", "function", "input_schema"}
_TIMES = ("timestamp", "created_at", "created")


def is_conversation(record: Object) -> bool:
    request = _request(record)
    if _messages(request) or (
        isinstance(request.get("input"), str) and (_response(record) or "model" in request)
    ):
        return True
    return record.get("object") in ("chat.completion", "response") or bool(
        objects(dig(_response(record), "choices"))
    )


def is_model_call(record: Object) -> bool:
    """It has what no row of a prompt and a reply has: messages, tools on offer or a stop reason."""
    offered = (tool.keys() & _TOOL_DEFINITION for tool in objects(record.get("tools")))
    has_stop = bool(first(record, "stop_reason", "finish_reason"))
    return has_messages(record) or (is_conversation(record) and (has_stop or any(offered)))


def has_messages(record: Object) -> bool:
    return bool(_listed(_request(record)))


def left_out(record: Object) -> Iterator[str]:
    """What `read_conversation` passes over."""
    request, response = _request(record), _response(record)
    messages = _messages(request)
    if swe_agent.is_mini(record, messages):
        return
    body = as_object(response)
    choice = next(iter(objects(first(body, "choices", "candidates"))), {})
    reply = as_object(first(choice, "message", "content")) or body
    replies = objects(body.get("output")) or [{**reply, "role": "assistant"}]
    for message in (*_listed(request), *replies):
        yield from omissions.in_message(message)
    yield from calls_before_prompt(messages)


def calls_before_prompt(messages: list[Object]) -> Iterator[str]:
    """They belong to no turn, as when a log has lost the start of its conversation."""
    names: list[str] = []
    for event in itertools.chain.from_iterable(map(read_message, messages)):
        if event.kind == "asked":
            for name in names:
                yield f"A call to {name[:40]!r} comes before any prompt, so it was left out."
            return
        if event.kind == "called":
            names.append(event.name)


def is_response(record: Object) -> bool:
    """A model's response with no request in it."""
    return not _messages(record) and "input" not in record and _response(record) is record


def lacks_response(record: Object) -> bool:
    return _response(record) is None


def read_conversation(record: Object, dates: Dates) -> Iterator[Interaction]:
    request, response = _request(record), _response(record)
    messages = _messages(request)
    if swe_agent.is_mini(record, messages):
        yield from swe_agent.read_mini(record, messages)
        return
    about = {**as_object(record.get("metadata")), **request, **record, **as_object(response)}
    conversation = Conversation(
        agent=label(about, "agent", "agent_name", "agent_id"),
        model=label(about, "model"),
        conversation_id=label(about, "conversation_id", "session_id", "thread_id")
        or label(as_object(request.get("conversation")), "id"),
        seed=[message.get("content") for message in messages[:1] if role_of(message) == "system"],
    )
    for interaction in _turns(conversation, messages, request, response, about, dates):
        yield replace(interaction, task_id=label(about, "task_id") or None)


def _turns(
    conversation: Conversation,
    messages: list[Object],
    request: Object,
    response: Any,
    about: Object,
    dates: Dates,
) -> Iterator[Interaction]:
    when = _time(about, dates, None)
    if not messages and isinstance(request.get("input"), str):
        yield from conversation.add([Event("asked", request["input"])], when)
    for message in messages:
        conversation.model = label(message, "model") or conversation.model
        yield from conversation.add(read_message(message), _time(message, dates, when))
        usage = provider_usage(message.get("usage"), conversation.model)
        conversation.count_call(usage, label(message, "id"))
    ended = stopped(first(about, "stop_reason", "finish_reason"))
    yield from conversation.add(read_response(response) + ended, when)
    is_their_sum = response is None and any(message.get("usage") for message in messages)
    if not is_their_sum:
        usage = provider_usage(about.get("usage"), conversation.model)
        conversation.count_call(usage, label(about, "id"))
    yield from conversation.close()


def _time(fields: Object, dates: Dates, otherwise: datetime | None) -> datetime | None:
    """A message may have only a time of day, and its conversation the date."""
    key = next((key for key in _TIMES if fields.get(key)), _TIMES[0])
    try:
        return dates.read(fields.get(key) or None, key) or otherwise
    except InputError:
        if otherwise is None:
            raise
        return otherwise


def _body(value: Any) -> Any:
    """Batch files and proxies' logs wrap what was sent."""
    value = parsed(value)
    return parsed(first(as_object(value), "body", "parsed_body")) or value


def _request(record: Object) -> Object:
    return as_object(_body(first(record, "request", "body", "params"))) or record


def _response(record: Object) -> Any:
    if "choices" in record or "candidates" in record or isinstance(record.get("output"), list):
        return record
    response = first(record, "response", "completion", "output", "output_text")
    if response is None and record.get("role") == "assistant":
        return record
    return _body(response) if isinstance(response, dict) else response


def _messages(request: Object) -> list[Object]:
    return objects(_listed(request))


def _listed(request: Object) -> list[Any]:
    for key in _LISTS:
        messages = as_list(parsed(request.get(key)))
        if any(map(is_message, messages)):
            return messages
    return []
