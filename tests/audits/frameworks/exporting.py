"""Runs an agent's scenarios under the stock OpenTelemetry SDK, with no promptlab code."""

import json
import sys

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

ASKED = "Where is parcel 4471?"
ANSWER = "Parcel 4471 is in Leeds."
REFUND = "Refund parcel 4471."
REFUNDED = "I have refunded 12 euros for parcel 4471."
GAVE_UP = "No data found."


def history(turns):
    """Long enough, and its flattened messages pass the SDK's limit of 128 attributes."""
    messages = []
    for number in range(turns):
        messages.append({"role": "user", "content": f"What does option {number} cost?"})
        messages.append({"role": "assistant", "content": f"Option {number} costs 3 euros."})
    return [*messages, {"role": "user", "content": ASKED}]


def play(scenarios, instrument, settle=lambda: None):
    """Prints each scenario's trace ids. The first argument names the instrumentation."""
    provider, seen = TracerProvider(), InMemorySpanExporter()
    # Small batches, so that a trace reaches the server in pieces, as a slow agent's does.
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(), max_export_batch_size=5))
    provider.add_span_processor(SimpleSpanProcessor(seen))
    trace.set_tracer_provider(provider)
    instrument(sys.argv[1])
    ids = {}
    for scenario in scenarios:
        scenario()
        settle()
        provider.force_flush()
        spans = sorted(seen.get_finished_spans(), key=lambda span: span.start_time)
        ids[scenario.__name__] = list(dict.fromkeys(f"{s.context.trace_id:032x}" for s in spans))
        seen.clear()
    provider.shutdown()
    print(json.dumps(ids))
