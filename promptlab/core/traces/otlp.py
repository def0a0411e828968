"""OTLP export requests, as protobuf and as JSON."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from promptlab.core.errors import InputError
from promptlab.core.traces.coding_agents import HIDDEN_REPLY, client_of
from promptlab.core.traces.conventions import log_step, service_of, span_step
from promptlab.core.traces.spans import LogRecord, Span, read_log_record, read_span, resource_of
from promptlab.core.traces.steps import Step
from promptlab.core.traces.values import Object, as_object, first, label, objects, parsed

_SPAN_LEVELS = (
    ("resourceSpans", "resource_spans", "batches"),
    ("scopeSpans", "scope_spans", "instrumentationLibrarySpans"),
    ("spans",),
)
_LOG_LEVELS = (
    ("resourceLogs", "resource_logs"),
    ("scopeLogs", "scope_logs"),
    ("logRecords", "log_records"),
)
_STATUS_ERROR = 2


@dataclass
class Receipt:
    """What one service sent in a request, so that data which gave nothing can be reported."""

    spans: int = 0
    log_records: int = 0
    rejected: int = 0  # spans and GenAI log records without the ids that tie them to a trace
    example: str = ""  # the name of a span or an event
    trace_ids: set[str] = field(default_factory=set)
    # False while all of it may be the early part of a trace whose turn is yet to come.
    is_complete: bool = False


@dataclass
class Export:
    steps: list[Step] = field(default_factory=list)
    receipts: dict[str, Receipt] = field(default_factory=dict)  # by the service's name

    @property
    def rejected(self) -> int:
        return sum(receipt.rejected for receipt in self.receipts.values())

    def add_span(self, span: Span | None, resource: Object) -> None:
        """None is a span with no usable ids."""
        receipt = self._receipt(resource)
        receipt.spans += 1
        if span is None:
            receipt.rejected += 1
            receipt.is_complete = True
            return
        self.steps.append(span_step(span))
        receipt.trace_ids.add(span.trace_id)
        # A root ends last, so the rest of its trace has most likely been sent.
        if not span.parent_id:
            receipt.is_complete, receipt.example = True, span.name
        elif not receipt.example:
            receipt.example = span.name

    def add_log_record(self, record: LogRecord) -> None:
        receipt = self._receipt(record.resource)
        receipt.log_records += 1
        receipt.example = receipt.example or record.name or label(record.fields, "event.name")
        step = log_step(record)
        trace_id = step.trace_id if step else record.trace_id
        if trace_id:
            receipt.trace_ids.add(trace_id)
        if step is None:
            # A coding client logs its start-up before its first turn.
            receipt.is_complete |= not trace_id and not client_of(record)
        elif trace_id and step.span_id:
            self.steps.append(step)
            receipt.is_complete |= HIDDEN_REPLY in step.outputs
        else:
            receipt.rejected += 1
            receipt.is_complete = True

    def _receipt(self, resource: Object) -> Receipt:
        service = service_of(resource)
        if service not in self.receipts:
            self.receipts[service] = Receipt()
        return self.receipts[service]


def is_export(record: Object) -> bool:
    return any(isinstance(record.get(key), list) for key in (*_SPAN_LEVELS[0], *_LOG_LEVELS[0]))


def read_json(document: Object) -> Export:
    export = Export()
    for record, resource in _leaves(document, _SPAN_LEVELS):
        try:
            span = read_span(record, resource)
        except InputError:
            span = None
        export.add_span(span, resource)
    for record, resource in _leaves(document, _LOG_LEVELS):
        export.add_log_record(read_log_record(record, resource))
    return export


def read_json_bytes(data: bytes) -> Export:
    try:
        document = json.loads(data.decode("utf-8-sig", "replace") or "{}")
        if isinstance(document, dict):
            return read_json(document)
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError("The body is not valid JSON, or is nested too deeply.") from None
    raise InputError('The body must be a JSON object, such as {"resourceSpans": []}.')


def read_trace_protobuf(data: bytes) -> Export:
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    export = Export()
    for group in _decoded(TracesData, data).resource_spans:
        resource = _pairs(group.resource.attributes)
        for span in (span for scope in group.scope_spans for span in scope.spans):
            export.add_span(_span(span, resource), resource)
    return export


def read_log_protobuf(data: bytes) -> Export:
    from opentelemetry.proto.logs.v1.logs_pb2 import LogsData

    export = Export()
    for group in _decoded(LogsData, data).resource_logs:
        resource = _pairs(group.resource.attributes)
        for record in (record for scope in group.scope_logs for record in scope.log_records):
            ids = _id(record.trace_id), _id(record.span_id)
            time = record.time_unix_nano or record.observed_time_unix_nano
            body = _value(record.body)
            fields = _pairs(record.attributes) | as_object(parsed(body))
            text = body if isinstance(body, str) else ""
            export.add_log_record(LogRecord(*ids, record.event_name, time, fields, resource, text))
    return export


def _leaves(
    document: Object, levels: tuple[tuple[str, ...], ...]
) -> Iterator[tuple[Object, Object]]:
    groups = first(document, *levels[0])
    if groups is not None and not isinstance(groups, list):
        raise InputError(f"'{levels[0][0]}' must be a list.")
    for group in objects(groups):
        resource = resource_of(group)
        for scope in objects(first(group, *levels[1])):
            for record in objects(first(scope, *levels[2])):
                yield record, resource


def _decoded(kind: Any, data: bytes) -> Any:
    from google.protobuf.message import DecodeError

    try:
        return kind.FromString(data)
    except DecodeError:
        raise InputError(
            "This is not an OTLP export request in protobuf, or it is cut short."
        ) from None


def _span(span: Any, resource: Object) -> Span | None:
    trace_id, span_id, status = _id(span.trace_id), _id(span.span_id), span.status
    if not trace_id or not span_id:
        return None
    return Span(
        trace_id,
        span_id,
        _id(span.parent_span_id),
        span.name,
        span.start_time_unix_nano,
        span.end_time_unix_nano,
        _pairs(span.attributes),
        [(event.name, _pairs(event.attributes)) for event in span.events],
        status.message if status.code == _STATUS_ERROR else None,
        resource,
        span.dropped_attributes_count > 0,
    )


def _id(raw: bytes) -> str:
    return raw.hex() if any(raw) and len(raw) <= 32 else ""


def _pairs(pairs: Iterable[Any]) -> Object:
    found = {}
    for pair in pairs:
        value = pair.value
        found[pair.key] = value.string_value or value.int_value or _value(value)
    return found


def _value(value: Any) -> Any:
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [_value(item) for item in value.array_value.values]
    if kind == "kvlist_value":
        return _pairs(value.kvlist_value.values)
    return None if kind in (None, "bytes_value") else getattr(value, kind)
