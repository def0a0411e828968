"""Where each tracing convention keeps the messages that went into a span and came out of it."""

import functools
import re
from typing import Any

from promptlab.core.audit.interaction import PROVIDER_ERROR
from promptlab.core.audit.reasons import AWAITING_APPROVAL
from promptlab.core.traces.events import Event, stopped
from promptlab.core.traces.parts import tool_call
from promptlab.core.traces.span_messages import (
    MAX_DEPTH,
    is_cut_json,
    messages_in,
    prompt_in,
    prompt_places,
    reply_in,
)
from promptlab.core.traces.spans import Span
from promptlab.core.traces.values import (
    Object,
    as_list,
    as_object,
    as_text,
    dig,
    first,
    objects,
    parsed,
    unquoted,
)

REDACTED = "__REDACTED__"

_INPUT_MESSAGES = (
    "gen_ai.input.messages",
    "ai.prompt.messages",
    "gen_ai.prompt",
    "gen_ai.request.messages",
)
_INPUT_VALUES = (
    "input.value",
    "traceloop.entity.input",
    "gcp.vertex.agent.llm_request",
    "mlflow.spanInputs",
    "ai.prompt",
    "langfuse.observation.input",
    "request_data",
    "gen_ai.input",
    "input",
    "gen_ai.prompt",
)
_OUTPUT_MESSAGES = ("gen_ai.output.messages", "gen_ai.completion")
_OUTPUT_VALUES = (
    "final_result",
    "output.value",
    "traceloop.entity.output",
    "gcp.vertex.agent.llm_response",
    "mlflow.spanOutputs",
    "ai.response.text",
    "ai.response.object",
    "langfuse.observation.output",
    "response_data",
    "gen_ai.output",
    "gen_ai.response.text",
    "output",
    "gen_ai.completion",
)
_MESSAGE_EVENT = re.compile(r"gen_ai\.(user|assistant|tool)\.message")
_INDEXED = re.compile(
    r"(llm\.input_messages|llm\.output_messages|gen_ai\.prompt|gen_ai\.completion)\.(\d{1,6})\.(.+)"
)
_WRAPPERS = ("message", "message_content", "tool_call")
_ATTRIBUTE_LIMIT = 128  # an SDK's default; a dump may not say that it dropped any
_INPUT_LISTS = ("llm.input_messages.", "gen_ai.prompt.")
_LISTS = (*_INPUT_LISTS, "llm.output_messages.", "gen_ai.completion.")


def read_content(span: Span, *, is_model: bool) -> tuple[list[Event], ...]:
    """The inputs and the outputs. Structured messages are preferred to a framework's own values."""
    attributes, events = span.attributes, span.events
    inputs: list[Event] = []
    outputs: list[Event] = []
    # Older pydantic-ai writes its events into one attribute.
    if inlined := first(attributes, "events", "all_messages_events"):
        events = events + [
            (as_text(event.get("event.name")), event) for event in objects(parsed(inlined))
        ]
    for name, fields in events:
        found = read_event(name, fields)
        inputs += found[0]
        outputs += found[1]
    inputs = _attribute_messages(attributes, _INPUT_MESSAGES, "user") or inputs
    outputs = _attribute_messages(attributes, _OUTPUT_MESSAGES, "assistant") or outputs
    if not inputs or not outputs:
        indexed = _indexed(attributes)
        is_cut = span.dropped_attributes or len(attributes) == _ATTRIBUTE_LIMIT
        inputs = inputs or _other_inputs(attributes, indexed, is_model=is_model, is_cut=is_cut)
        outputs = outputs or _other_outputs(attributes, indexed, is_model=is_model, is_cut=is_cut)
    if is_model:
        reasons = parsed(
            first(
                attributes,
                "gen_ai.response.finish_reasons",
                "llm.finish_reason",
                "ai.response.finishReason",
            )
        )
        outputs += stopped(next(iter(as_list(reasons)), reasons)) if reasons else []
        did_not_fail = span.error is None and "error.type" not in attributes
        if did_not_fail and outputs and outputs[0].kind != "stopped":
            # Some instrumentations write "error" where the model gave no finish reason.
            outputs = [event for event in outputs if event[:2] != ("stopped", PROVIDER_ERROR)]
    return _last_turn(_shown(inputs)), _after_prompt(_shown(outputs))


def _other_inputs(
    attributes: Object, indexed: dict[str, list[Object]], *, is_model: bool, is_cut: bool
) -> list[Event]:
    """From a flattened list of messages, or from the whole value where the list has only some."""
    listed = messages_in(first(indexed, "llm.input_messages", "gen_ai.prompt"), "user")
    if listed and is_model and not is_cut:
        return listed
    # LangChain's chains list only their first message.
    whole = messages_in(attributes.get("pydantic_ai.all_messages"), "user")
    value = unquoted(first(attributes, *_INPUT_VALUES))
    whole = whole or prompt_in(value, 0)
    is_structured = not isinstance(parsed(value), str)
    if whole and (is_structured or not listed):
        return whole
    return [] if is_cut and _lost_last_messages(attributes) else listed


def _lost_last_messages(attributes: Object) -> bool:
    """A full span drops its newest attributes or, in older SDKs, its oldest.

    Without the end of its input, an earlier turn's prompt would pass for this one's.
    """
    keys = [key for key in attributes if key.startswith(_LISTS)]
    if not keys or not keys[-1].startswith(_INPUT_LISTS):
        return False
    matches = (_INDEXED.fullmatch(key) for key in keys if key.startswith(_INPUT_LISTS))
    return any(int(match[2]) <= 1 for match in matches if match)


def _other_outputs(
    attributes: Object, indexed: dict[str, list[Object]], *, is_model: bool, is_cut: bool
) -> list[Event]:
    listed = messages_in(first(indexed, "llm.output_messages", "gen_ai.completion"), "assistant")
    if not listed:
        return _output_value(attributes, is_model)
    whole = reply_in(as_object(parsed(first(attributes, *_OUTPUT_VALUES))), 0) if is_cut else []
    return whole or listed


def read_event(name: str, fields: Object) -> tuple[list[Event], list[Event]]:
    """The inputs and outputs in one span event or log record."""
    if name == "gen_ai.choice":
        message = _choice_message(fields.get("message"))
        said = messages_in([{**fields, **message}], "assistant") if not fields.get("index") else []
        return [], said
    if match := _MESSAGE_EVENT.fullmatch(name):
        body = as_object(parsed(fields.get("gen_ai.event.content")))
        return messages_in([{**fields, **body}], match[1]), []
    asked = first(fields, *_INPUT_MESSAGES) or dig(fields, "input", "messages")
    said = first(fields, *_OUTPUT_MESSAGES) or dig(fields, "output", "messages")
    return messages_in(asked, "user"), messages_in(said, "assistant")


def _choice_message(value: Any) -> Object:
    message = parsed(value)
    is_whole = isinstance(message, dict) and bool(
        message.keys() & {"role", "content", "tool_calls"}
    )
    return message if is_whole else {"content": value or None}


def _attribute_messages(attributes: Object, keys: tuple[str, ...], role: str) -> list[Event]:
    value = first(attributes, *keys)
    is_object = isinstance(value, str) and value.startswith("{")
    if is_object and value in map(attributes.get, ("gen_ai.prompt", "gen_ai.completion")):
        return []  # LangSmith puts a framework's own value here
    is_short_text = isinstance(value, str) and len(value) < 100_000
    return list(_remembered_messages(value, role)) if is_short_text else messages_in(value, role)


@functools.lru_cache(maxsize=8)
def _remembered_messages(text: str, role: str) -> list[Event]:
    """An agent's span and its model calls, which arrive together, hold the same messages."""
    return messages_in(text, role)


def _indexed(attributes: Object) -> dict[str, list[Object]]:
    """Lists of messages, flattened into keys such as `llm.input_messages.0.message.role`."""
    lists: dict[str, Object] = {}
    for key, value in attributes.items():
        if match := _INDEXED.fullmatch(key):
            path = [match[2], *(name for name in match[3].split(".") if name not in _WRAPPERS)]
            node = lists.setdefault(match[1], {})
            for name in path[:-1][:MAX_DEPTH]:
                if not isinstance(node.get(name), dict):
                    node[name] = {}
                node = node[name]
            node[path[-1]] = value
    return {
        name: [_plain_message(item) for item in objects(_listed(tree))]
        for name, tree in lists.items()
    }


def _listed(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if all(key.isdecimal() and len(key) < 7 for key in node):
        return [_listed(node[key]) for key in sorted(node, key=int)]
    return {key: _listed(value) for key, value in node.items()}


def _plain_message(message: Object) -> Object:
    if name := message.get("function_call_name"):
        message["function_call"] = {
            "name": name,
            "arguments": message.get("function_call_arguments_json"),
        }
    return {**message, "content": message.get("content") or message.get("contents")}


def _output_value(attributes: Object, is_model: bool) -> list[Event]:
    value = unquoted(first(attributes, *_OUTPUT_VALUES))
    found = parsed(value)
    if _is_deferral(found):
        return [Event("stopped", AWAITING_APPROVAL)]
    calls = objects(parsed(attributes.get("ai.response.toolCalls")))
    if listed := [call for call in objects(found) if "tool.name" in call]:
        return [tool_call(call) for call in listed]
    events = reply_in(found, 0)
    # A structured answer is the reply.
    # A chain's state is not, and its model's last message says more.
    is_answer = is_model or "final_result" in attributes or "ai.response.object" in attributes
    is_envelope = as_object(found).keys() & {"usage", "choices", "generations"}
    if not events and found and is_answer and not is_envelope and not is_cut_json(found):
        events = [Event("said", as_text(value))]
    return events + [tool_call(call) for call in calls]


def _is_deferral(found: Any) -> bool:
    """pydantic-ai ends a paused run with the calls that wait, in place of an answer."""
    return isinstance(found, dict) and found.keys() >= {"calls", "approvals", "metadata"}


def _shown(events: list[Event]) -> list[Event]:
    """Redacted content is hidden on purpose, which is not the same as empty."""
    return [
        event._replace(value=None) if event.value == REDACTED else event
        for event in events
        if event.text != REDACTED
    ]


def _last_turn(events: list[Event]) -> list[Event]:
    """The last prompt and the calls since, after the prompt before, which shows its thread."""
    if len(events) == 1 and events[0].kind == "asked":
        return events
    prompts = prompt_places(events)
    start = prompts[-1] if prompts else -1
    return [
        *(events[at] for at in prompts[-2:]),
        *(event for event in events[start + 1 :] if event.kind != "asked"),
    ]


def _after_prompt(events: list[Event]) -> list[Event]:
    """A graph's output is often its whole conversation."""
    prompts = prompt_places(events)
    return events[prompts[-1] + 1 :] if prompts else events
