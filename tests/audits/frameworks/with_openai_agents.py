"""Agents of the OpenAI Agents SDK. Their client's transport is a script, and opens no socket."""

import asyncio
import contextlib
import itertools
import json

import agents
import httpx2
from agents import Agent, GuardrailFunctionOutput, Runner, function_tool
from openai import AsyncOpenAI, BadRequestError

from tests.audits.frameworks.exporting import (
    ANSWER,
    ASKED,
    GAVE_UP,
    REFUND,
    REFUNDED,
    history,
    play,
)

_numbers = itertools.count(1)


def call(name, **arguments):
    number = next(_numbers)
    ids = {"id": f"fc{number}", "call_id": f"call{number}"}
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments), **ids}


def _message(text):
    part = {"type": "output_text", "text": text, "annotations": []}
    fields = {"id": f"m{next(_numbers)}", "role": "assistant", "status": "completed"}
    return {"type": "message", "content": [part], **fields}


def model(*replies):
    """Each reply is text, a list of calls, or None for an error."""
    waiting = list(replies)

    def answer(request):
        reply = waiting.pop(0)
        if reply is None:
            return httpx2.Response(400, json={"error": {"message": "The model is retired."}})
        response = {
            "id": f"r{next(_numbers)}",
            "object": "response",
            "created_at": 1,
            "model": "scripted",
            "status": "completed",
            "output": [_message(reply)] if isinstance(reply, str) else reply,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": 7,
                "output_tokens": 3,
                "total_tokens": 10,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens_details": {"reasoning_tokens": 0},
            },
        }
        if not json.loads(request.content).get("stream"):
            return httpx2.Response(200, json=response)
        event = {"type": "response.completed", "sequence_number": 0, "response": response}
        stream = {"Content-Type": "text/event-stream"}
        return httpx2.Response(200, headers=stream, text=f"data: {json.dumps(event)}\n\n")

    http = httpx2.AsyncClient(transport=httpx2.MockTransport(answer))
    client = AsyncOpenAI(api_key="none", base_url="http://model.invalid", http_client=http)
    return agents.OpenAIResponsesModel("scripted", client)


@function_tool
def track(parcel: str) -> str:
    if parcel == "0":
        raise ConnectionError("The depot does not answer.")
    return "Leeds"


@function_tool(needs_approval=True)
def refund(parcel: str) -> str:
    return "refunded 12 euros"


@function_tool
def transfer_to_savings(amount: int) -> str:
    return "moved 5 euros"


def desk(*replies, **more):
    tools = [track, refund, transfer_to_savings]
    return Agent("desk", model=model(*replies), tools=tools, **more)


def tracking():
    return [call("track", parcel="4471")]


def plain():
    Runner.run_sync(desk(tracking(), ANSWER), ASKED)


def streaming():
    async def run():
        async for _ in Runner.run_streamed(desk(tracking(), ANSWER), ASKED).stream_events():
            pass

    asyncio.run(run())


def parallel_tools():
    Runner.run_sync(desk([*tracking(), call("track", parcel="4472")], ANSWER), ASKED)


def tool_error():
    Runner.run_sync(desk([call("track", parcel="0")], GAVE_UP), ASKED)


def model_error():
    with contextlib.suppress(BadRequestError):
        Runner.run_sync(desk(None), ASKED)


def long_conversation():
    Runner.run_sync(desk(tracking(), ANSWER), history(40))


def very_long_conversation():
    Runner.run_sync(desk(tracking(), ANSWER), history(100))


def handoff():
    triage = Agent("triage", model=model([call("transfer_to_desk")]), handoffs=[desk(GAVE_UP)])
    Runner.run_sync(triage, ASKED)


def renamed_handoff():
    target = agents.handoff(desk(tracking(), ANSWER), tool_name_override="escalate")
    Runner.run_sync(Agent("triage", model=model([call("escalate")]), handoffs=[target]), ASKED)


def tool_named_like_a_handoff():
    moving = [call("transfer_to_savings", amount=5)]
    Runner.run_sync(desk(moving, "I moved 5 euros."), "Save 5 euros.")


def agent_as_tool():
    tool = desk(tracking(), "Leeds.").as_tool("ask_desk", "Asks the desk.")
    asking = [call("ask_desk", input="Find 4471.")]
    Runner.run_sync(Agent("front", model=model(asking, ANSWER), tools=[tool]), ASKED)


def max_turns():
    with contextlib.suppress(agents.MaxTurnsExceeded):
        Runner.run_sync(desk(tracking(), tracking()), ASKED, max_turns=2)


def _check(trips):
    async def on_topic(context, *_):
        await Runner.run(Agent("checker", model=model("I cannot tell.")), "Is it on topic?")
        return GuardrailFunctionOutput(None, tripwire_triggered=trips)

    return on_topic


def input_guardrail():
    guardrail = agents.InputGuardrail(_check(trips=True), run_in_parallel=False)
    with contextlib.suppress(agents.InputGuardrailTripwireTriggered):
        Runner.run_sync(desk(ANSWER, input_guardrails=[guardrail]), ASKED)


def output_guardrail():
    guardrail = agents.OutputGuardrail(_check(trips=True))
    with contextlib.suppress(agents.OutputGuardrailTripwireTriggered):
        Runner.run_sync(desk(tracking(), ANSWER, output_guardrails=[guardrail]), ASKED)


def guardrails_that_pass():
    guarded = desk(
        tracking(),
        ANSWER,
        input_guardrails=[agents.InputGuardrail(_check(trips=False))],
        output_guardrails=[agents.OutputGuardrail(_check(trips=False))],
    )
    Runner.run_sync(guarded, ASKED)


def approval_awaited():
    Runner.run_sync(desk([call("refund", parcel="4471")]), REFUND)


def approval_given():
    agent = desk([call("refund", parcel="4471")], REFUNDED)
    paused = Runner.run_sync(agent, REFUND)
    state = paused.to_state()
    state.approve(paused.interruptions[0])
    Runner.run_sync(agent, state)


def instrument(name):
    agents.set_trace_processors([])  # the default one uploads to OpenAI
    if name == "openinference":
        from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor
    else:
        from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor
        from opentelemetry.instrumentation.genai.openai_agents import OpenAIAgentsInstrumentor

        OpenAIInstrumentor().instrument()
    OpenAIAgentsInstrumentor().instrument()


SCENARIOS = [
    plain,
    parallel_tools,
    tool_error,
    model_error,
    long_conversation,
    very_long_conversation,
    handoff,
    renamed_handoff,
    tool_named_like_a_handoff,
    agent_as_tool,
    max_turns,
    input_guardrail,
    output_guardrail,
    guardrails_that_pass,
    approval_awaited,
    approval_given,
    streaming,
]

if __name__ == "__main__":
    play(SCENARIOS, instrument)
