"""Builders of traces with many spans."""

from tests.core.traces.samples import TRACE, chat, said, span

ASKED = [said("user", "Check the invoices.")]
REPLY = "All the invoices add up."


def tool_span(number, trace=TRACE, parent=1):
    attributes = {
        "gen_ai.tool.name": "read",
        "gen_ai.tool.call.id": f"c{number}",
        "gen_ai.tool.call.result": f"Invoice {number}: " + "paid in full, " * 40,
    }
    return span(number, parent, attributes, trace=trace)


def long_run(count, trace=TRACE):
    """In the order of their ending: a plan, the tools, the answer and the root."""
    plan = chat(ASKED, {"type": "tool_call", "id": "c3", "name": "read"})
    return [
        span(2, 1, plan, trace=trace),
        *(tool_span(number, trace) for number in range(3, count)),
        span(count, 1, chat(ASKED, REPLY), trace=trace),
        span(1, None, {"gen_ai.operation.name": "invoke_agent"}, trace=trace),
    ]
