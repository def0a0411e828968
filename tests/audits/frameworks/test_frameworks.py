"""Real frameworks and their instrumentations export to a real server."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.audits.frameworks.exporting import ANSWER, ASKED, GAVE_UP, REFUND, REFUNDED

pytestmark = pytest.mark.slow

TRACKED = ("desk", ASKED, ANSWER, "track", "delivered")
WAITS = ("desk", REFUND, "", "refund:not_called", "awaiting_approval")
# Where no span tells of the pause.
STOPS_AT_THE_CALL = ("desk", REFUND, "", "refund:not_called", "ended_on_tool_call")
RESUMED = ("desk", REFUND, REFUNDED, "refund", "delivered")
IN_BOTH = {
    "plain": [TRACKED],
    "streaming": [TRACKED],
    "long_conversation": [TRACKED],
    "very_long_conversation": [TRACKED],
    "parallel_tools": [("desk", ASKED, ANSWER, "track track", "delivered")],
    "tool_error": [("desk", ASKED, GAVE_UP, "track:error", "tool_error")],
    "model_error": [("desk", ASKED, "", "", "provider_error")],
    "handoff": [("desk", ASKED, GAVE_UP, "", "no_tools_called")],
    "tool_named_like_a_handoff": [
        ("desk", "Save 5 euros.", "I moved 5 euros.", "transfer_to_savings", "delivered")
    ],
    "agent_as_tool": [("front", ASKED, ANSWER, "ask_desk track", "delivered")],
    "max_turns": [("desk", ASKED, "", "track track", "ended_on_tool_call")],
}
OPENAI_AGENTS = IN_BOTH | {
    "renamed_handoff": [TRACKED],
    "guardrails_that_pass": [TRACKED],
    "input_guardrail": [("desk", "", "", "", "guardrail_tripped")],
    "output_guardrail": [("desk", ASKED, ANSWER, "track", "guardrail_tripped")],
    "approval_awaited": [STOPS_AT_THE_CALL],
    "approval_given": [STOPS_AT_THE_CALL, RESUMED],
}
LANGGRAPH = IN_BOTH | {
    "subgraph": [TRACKED],
    "approval_awaited": [WAITS],
    "approval_awaited_by_middleware": [WAITS],
    "approval_given": [WAITS, RESUMED],
}


def exported(server, framework, instrumentation):
    """Each scenario's interactions, as the server's API gives them."""
    exporter = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": server.url,
        "OTEL_EXPORTER_OTLP_HEADERS": f"Authorization=Bearer%20{server.token}",
        "OTEL_EXPORTER_OTLP_TIMEOUT": "60",
        "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "span_only",
    }
    done = subprocess.run(
        [sys.executable, "-m", f"tests.audits.frameworks.with_{framework}", instrumentation],
        env=server.env | exporter,
        cwd=Path(__file__).parents[3],
        stdout=subprocess.PIPE,
        check=True,
        timeout=400,
    )
    assert server.api("/otlp/unread")["items"] == []
    items = server.api("/interactions?limit=1000")["items"]
    return {
        name: [summary(item) for key in ids for item in items if item["trace_id"] == key]
        for name, ids in json.loads(done.stdout).items()
    }


def summary(item):
    calls = (f"{tool['name']}:{tool['status']}" for tool in item["tools"] or ())
    tools = " ".join(call.removesuffix(":success") for call in calls)
    return item["agent"], item["prompt"], item["response"], tools, item["reason"]


def test_openai_agents_under_openinference(server):
    # It records no input for a call that failed, and no span at all for a resumed run.
    assert exported(server, "openai_agents", "openinference") == OPENAI_AGENTS | {
        "model_error": [("desk", "", "", "", "provider_error")],
        "approval_given": [STOPS_AT_THE_CALL],
    }


def test_openai_agents_under_opentelemetry(server):
    found = exported(server, "openai_agents", "opentelemetry")
    # It leaves no sign of an input guardrail, so that the checker passes for the agent.
    del found["input_guardrail"]
    assert found == {
        name: OPENAI_AGENTS[name] for name in OPENAI_AGENTS.keys() - {"input_guardrail"}
    }


@pytest.mark.parametrize("instrumentation", ["openinference", "langsmith"])
def test_langgraph(server, instrumentation):
    assert exported(server, "langgraph", instrumentation) == LANGGRAPH


def test_langgraph_under_opentelemetry(server):
    assert exported(server, "langgraph", "opentelemetry") == LANGGRAPH | {
        "approval_awaited_by_middleware": [STOPS_AT_THE_CALL]
    }
