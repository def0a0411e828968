"""Spans from JSON: OTLP's own form, and the dumps of SDKs, Jaeger, Zipkin and Phoenix."""

import base64
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from promptlab.core.errors import InputError
from promptlab.core.traces.values import (
    Object,
    as_list,
    as_object,
    first,
    label,
    nanoseconds,
    objects,
    parsed,
)

_TRACE_KEYS = ("traceId", "trace_id", "traceID", "context.trace_id")
_SPAN_KEYS = ("spanId", "span_id", "spanID", "context.span_id", "id")
_PARENT_KEYS = ("parentSpanId", "parent_span_id", "parent_id", "parentId", "parentSpanID")
_START_KEYS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "timestamp")
_END_KEYS = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
_PLAIN_VALUES = (
    "stringValue",
    "string_value",
    "boolValue",
    "bool_value",
    "doubleValue",
    "double_value",
)
_WHOLE_VALUES = (
    "gen_ai.input.messages",
    "gen_ai.output.messages",
    "input.value",
    "output.value",
    "gen_ai.tool.call.",
)


class Span(NamedTuple):
    trace_id: str
    span_id: str
    parent_id: str
    name: str
    start: int
    end: int
    attributes: Object
    events: list[tuple[str, Object]]
    error: str | None  # None: the span did not fail
    resource: Object
    dropped_attributes: bool = False  # its SDK had no room for them all


class LogRecord(NamedTuple):
    trace_id: str
    span_id: str
    name: str
    time: int
    fields: Object  # its attributes and its body
    resource: Object
    text: str = ""  # its body, where that is plain text


def is_span(record: Object) -> bool:
    ids = {**as_object(first(record, "context", "spanContext", "_spanContext")), **record}
    has_ids = first(ids, *_TRACE_KEYS) is not None and first(ids, *_SPAN_KEYS) is not None
    return has_ids and bool(record.keys() & {"name", "operationName", "span_name", "attributes"})


def is_log_record(record: Object) -> bool:
    return "body" in record and "name" not in record and first(record, *_TRACE_KEYS) is not None


def read_log_record(record: Object, resource: Object | None = None) -> LogRecord:
    body = any_value(record.get("body")) or record.get("body")
    return LogRecord(
        hex_id(first(record, *_TRACE_KEYS), 16),
        hex_id(first(record, *_SPAN_KEYS), 8),
        label(record, "eventName", "event_name"),
        nanoseconds(record.get("timeUnixNano"))
        or nanoseconds(first(record, "observedTimeUnixNano", "timestamp")),
        attributes(record.get("attributes")) | as_object(parsed(body)),
        resource or resource_of(record),
        body if isinstance(body, str) else "",
    )


def read_span(record: Object, resource: Object | None = None) -> Span:
    ids = {**record, **as_object(first(record, "context", "spanContext", "_spanContext"))}
    trace_id, span_id = hex_id(first(ids, *_TRACE_KEYS), 16), hex_id(first(ids, *_SPAN_KEYS), 8)
    if not trace_id or not span_id:
        raise InputError("A span has no usable trace id or span id.")
    parent = as_object(first(record, "parent", "parentSpanContext")) or next(
        iter(objects(record.get("references"))), {}
    )
    found = _attributes(record)
    start = nanoseconds(first(record, *_START_KEYS))
    return Span(
        trace_id,
        span_id,
        hex_id(first(record, *_PARENT_KEYS) or first(parent, *_SPAN_KEYS), 8),
        label(record, "name", "operationName", "span_name"),
        start,
        nanoseconds(first(record, *_END_KEYS)) or start + _duration(record.get("duration")),
        found,
        [_event(event) for event in objects(first(record, "events", "span_events", "logs"))],
        _error(record, found),
        resource or resource_of(record),
        label(record, "droppedAttributesCount", "dropped_attributes_count") not in ("", "0"),
    )


def with_children(record: Object) -> Iterator[Object]:
    """Some dumps nest each span in its parent."""
    yield record
    for child in objects(first(record, "child_spans", "children")):
        yield from with_children(child)


def hex_id(value: Any, size: int) -> str:
    """An id of `size` bytes, written as hex, base64 or a number. Empty for none, or all zeros."""
    if isinstance(value, int) and 0 <= value < 256**size:
        value = f"{value:0{size * 2}x}"
    if not isinstance(value, str):
        return ""
    text = value.removeprefix("0x")
    if re.fullmatch(r"[A-Za-z0-9+/]{11}=|[A-Za-z0-9+/]{22}==", value):
        text = base64.b64decode(value).hex()
    elif re.fullmatch(r"[0-9A-Fa-f]+", text):
        text = text.lower()
    # Dumps made by hand use ids such as "span-1".
    return text if text.strip("0") and re.fullmatch(r"[\w.:-]{1,64}", text, re.ASCII) else ""


def resource_of(record: Object) -> Object:
    resource = as_object(
        first(record, "resource", "resource_attributes", "process", "localEndpoint")
    )
    found = attributes(first(resource, "attributes", "tags") or resource)
    service = label(resource, "serviceName") or label(record, "service_name")
    return {"service.name": service, **found} if service else found


def attributes(value: Any) -> Object:
    if isinstance(value, list):
        return {label(pair, "key"): any_value(pair.get("value")) for pair in objects(value)}
    return as_object(parsed(value))


def any_value(value: Any) -> Any:
    """OTLP's typed value as a plain one."""
    if not isinstance(value, dict):
        return value
    if (array := first(value, "arrayValue", "array_value")) is not None:
        return [any_value(item) for item in as_list(as_object(array).get("values"))]
    if (pairs := first(value, "kvlistValue", "kvlist_value")) is not None:
        return attributes(as_list(as_object(pairs).get("values")))
    number = first(value, "intValue", "int_value")
    if isinstance(number, str) and re.fullmatch(r"-?\d{1,19}", number, re.ASCII):
        return int(number)
    return first(value, *_PLAIN_VALUES) if number is None else number


def _attributes(record: Object) -> Object:
    found = attributes(first(record, "attributes", "span_attributes", "tags"))
    columns = {
        key.removeprefix("attributes."): value
        for key, value in record.items()
        if key.startswith("attributes.") and value is not None
    }
    flat: Object = {}
    for key, value in (found | columns).items():
        nested = isinstance(value, dict) and "." not in key
        if nested or key.startswith(("llm.", "retrieval.")):
            flat |= _flattened(key, value)
        else:
            flat[key] = value
    if kind := label(record, "span_kind"):
        flat.setdefault("openinference.span.kind", kind)
    return flat


def _flattened(key: str, value: Any) -> Object:
    if key.startswith(_WHOLE_VALUES) or not (isinstance(value, dict) or objects(value)):
        return {key: value}
    flat: Object = {}
    for name, item in value.items() if isinstance(value, dict) else enumerate(value):
        flat |= _flattened(f"{key}.{name}", item)
    return flat


def _event(event: Object) -> tuple[str, Object]:
    fields = attributes(first(event, "attributes", "fields", "Attributes")) | as_object(
        event.get("body")
    )
    return label(event, "name", "event_name", "Name") or label(
        fields, "event", "event.name"
    ), fields


def _duration(value: Any) -> int:
    """JavaScript's pair of seconds and nanoseconds, or microseconds."""
    if isinstance(value, list):
        return nanoseconds(value)
    return int(value * 1000) if isinstance(value, int | float) and 0 <= value < 1e13 else 0


def _error(record: Object, found: Object) -> str | None:
    status = as_object(record.get("status"))
    code = label(status, "code", "status_code") or label(
        {**found, **record}, "status_code", "status", "otel.status_code"
    )
    if code != "2" and "ERROR" not in code.upper() and found.get("error") is not True:
        return None
    return label(status, "message", "description") or label(record, "status_message")
