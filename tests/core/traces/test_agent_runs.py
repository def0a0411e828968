"""Handoffs, cut message lists, pauses and guardrails. The recorded cases come first."""

import json
from pathlib import Path

import pytest

from promptlab.core.audit.verdict import audit
from promptlab.core.library import builtin_library
from promptlab.core.settings.audit import AuditSettings
from tests.core.traces.samples import (
    agent_run,
    assistant,
    brief,
    chat,
    read,
    said,
    span,
    tool,
    user,
)

CASES = Path(__file__).parent / "cases"
AGENT = {"gen_ai.operation.name": "invoke_agent"}
ASKED = [said("user", "Where is order 7?")]
HISTORY = [user("Hello"), assistant("Hello!"), user("Thanks"), assistant("Welcome!")]


def audited(name):
    turns = read((CASES / name).read_bytes(), name)
    return [audit(turn, builtin_library(), AuditSettings()) for turn in turns]


def calling(name, **arguments):
    return {"type": "tool_call", "id": "c1", "name": name, "arguments": arguments}


def failing(message):
    return {"status": {"code": "ERROR", "message": message}}


def test_a_handoff_is_no_search_and_the_turn_is_the_answering_agents():
    [found] = audited("handoff-as-tool.pb")
    assert (found.outcome, found.reason) == ("give_up", "no_tools_called")
    assert found.interaction.agent == "desk"


def test_the_prompt_is_found_beyond_the_limit_on_attributes():
    [found] = audited("attribute-limit.pb")
    assert (found.interaction.prompt, found.outcome) == ("Where is parcel 4471?", "success")


def test_an_interrupt_waits_for_approval_and_its_tool_is_no_error():
    paused, resumed = audited("graph-interrupt.pb")
    assert (paused.outcome, paused.reason) == ("unfinished", "awaiting_approval")
    assert brief(paused.interaction) == ("Refund parcel 4471.", "", [("refund", "not_called")])
    assert brief(resumed.interaction) == (
        "Refund parcel 4471.",
        "I have refunded 12 euros for parcel 4471.",
        [("refund", "success")],
    )


def test_claude_codes_spans_give_the_prompt_and_the_command():
    [found] = audited("coding-agent-spans.json")
    assert brief(found.interaction) == ("List last week's failed jobs.", "", [("Bash", "success")])
    assert found.interaction.tools[0].arguments == {"command": "ls logs"}


def test_work_that_a_message_in_mid_turn_called_off_is_no_give_up():
    [found] = audited("mid-turn-message.jsonl")
    assert found.interaction.prompt == (
        "Migrate the orders table to the new schema.\n\n"
        "Hold on, leave the migration. I will do it myself tomorrow."
    )
    assert (found.outcome, found.reason, found.nudge_prompt) == ("unfinished", "called_off", None)


@pytest.mark.parametrize(
    ("name", "arguments", "agent", "tools"),
    [
        ("transfer_to_agent", {"agent_name": "order_desk"}, "Order desk", []),
        ("transfer_money", {"amount": 5}, "triage", [("transfer_money", "success")]),
    ],
)
def test_a_call_with_a_span_is_a_handoff_if_it_names_who_spoke_next(name, arguments, agent, tools):
    ran = {"gen_ai.tool.name": name, "gen_ai.tool.call.result": "ok"}
    [turn] = read(
        [
            span(1, None, AGENT | {"gen_ai.agent.name": "triage"}),
            span(2, 1, chat(ASKED, calling(name, **arguments))),
            span(3, 1, ran | {"gen_ai.tool.call.arguments": json.dumps(arguments)}),
            span(4, 1, AGENT | {"gen_ai.agent.name": "Order desk"}, length=5),
            span(5, 4, chat(ASKED, "No data found.")),
        ]
    )
    assert (turn.agent, *brief(turn)[1:]) == (agent, "No data found.", tools)


def test_a_handoff_in_a_saved_chat_is_no_tool():
    handoff = [assistant(None, ("c1", "escalate")), tool("c1", '{"assistant": "desk"}')]
    [turn] = read([user("Where is order 7?"), *handoff, assistant("No data found.")])
    assert turn.tools == ()


def flattened(messages, start=0):
    return {
        f"llm.input_messages.{number}.message.{key}": value
        for number, message in enumerate(messages, start)
        for key, value in message.items()
    }


REPLY = {"llm.output_messages.0.message.content": "It left."}
WHOLE = {"input.value": json.dumps([*HISTORY, user("Where is order 7?")])}


@pytest.mark.parametrize(
    ("attributes", "prompt"),
    [
        (REPLY | WHOLE | flattened(HISTORY), "Where is order 7?"),
        (REPLY | flattened(HISTORY), ""),
        (REPLY | flattened([user("Where is order 7?")], start=70), "Where is order 7?"),
        (flattened([user("Where is order 7?")]) | REPLY, "Where is order 7?"),
    ],
    ids=["whole value", "end lost", "start lost", "something else lost"],
)
def test_a_span_that_dropped_attributes_never_gives_an_earlier_prompt(attributes, prompt):
    model = {"openinference.span.kind": "LLM", **attributes}
    [turn] = read([span(1, None, model, dropped_attributes_count=9)])
    assert (turn.prompt, turn.response) == (prompt, "It left.")


@pytest.mark.parametrize("wrap", ["{}", '{{"messages": {}}}', '{{"messages": [{}]}}'])
def test_a_history_that_is_cut_by_length_gives_neither_an_earlier_prompt_nor_json(wrap):
    cut = wrap.format(WHOLE["input.value"])[:-45]
    [turn] = read([span(1, None, {"openinference.span.kind": "LLM", "input.value": cut} | REPLY)])
    assert (turn.prompt, turn.response) == ("", "It left.")


def test_a_run_that_resumes_in_its_own_trace_is_one_turn():
    root, asks, runs, answers = agent_run()
    paused = span(3, 1, runs["attributes"] | {"error.type": "langgraph.errors.GraphInterrupt"})
    assert read([root, asks, paused])[0].unfinished == "awaiting_approval"
    resumed = [span(5, 1, runs["attributes"]), span(6, 1, answers["attributes"])]
    [turn] = read([root, asks, paused, *resumed])
    assert (brief(turn)[2], turn.unfinished) == ([("find_order", "success")], None)


@pytest.mark.parametrize("given", ["Command(resume='yes')", "null"])
def test_what_resumes_a_graph_is_no_prompt(given):
    graph = {"openinference.span.kind": "CHAIN", "input.value": given}
    assert read([span(1, None, graph), *agent_run()[2:]])[0].prompt == "Where is order 7?"


@pytest.mark.parametrize(("triggered", "why"), [(True, "guardrail_tripped"), (False, None)])
def test_a_guardrails_own_span_may_say_that_it_tripped(triggered, why):
    check = {"gen_ai.operation.name": "guardrail_check", "gen_ai.guardrail.triggered": triggered}
    assert read([*agent_run(), span(9, 1, check)])[0].unfinished == why


def test_a_subagents_guardrail_only_fails_its_tool():
    inner = span(7, 3, AGENT, **failing("Guardrail tripwire triggered"))
    assert read([*agent_run(), inner])[0].unfinished is None


def test_an_agents_own_error_is_kept_with_the_turn():
    root, asks, runs, _ = agent_run()
    workflow = span(0x100, None, {"gen_ai.operation.name": "invoke_workflow"}, start_time=1)
    agent = root | {"parent_span_id": workflow["span_id"]} | failing("Max turns exceeded")
    [turn] = read([workflow, agent, asks, runs])
    assert (turn.unfinished, turn.context) == (
        "ended_on_tool_call",
        {"error": "Max turns exceeded"},
    )


def test_a_tools_guardrail_that_ends_the_run_has_tripped():
    root, asks, runs, _ = agent_run()
    error = failing("Error in agent run: Tool input guardrail G triggered tripwire")
    assert read([root | error, asks, runs | error])[0].unfinished == "guardrail_tripped"


def test_a_handoff_that_lost_to_another_is_no_tool():
    calls = [calling("transfer_to_desk"), calling("transfer_to_sales") | {"id": "c2"}]
    lost = {"type": "tool_call_response", "id": "c2", "response": "Multiple handoffs detected."}
    history = [*ASKED, said("assistant", *calls), said("tool", lost)]
    [turn] = read(
        [
            span(1, None, AGENT | {"gen_ai.agent.name": "triage"}),
            span(2, 1, chat(ASKED, *calls)),
            span(3, 1, chat(history, "No data found.") | {"gen_ai.agent.name": "desk"}),
        ]
    )
    assert (turn.agent, turn.tools) == ("desk", ())


@pytest.mark.parametrize(("is_asked_again", "calls"), [(False, 1), (True, 2)])
def test_a_call_that_waited_for_approval_and_then_ran_is_one_call(is_asked_again, calls):
    waits = {"gen_ai.tool.name": "refund", "gen_ai.tool.call.arguments": "{}"}
    again = [span(4, 1, chat(ASKED, calling("refund") | {"id": "c2"}))] if is_asked_again else []
    [turn] = read(
        [
            span(1, None, AGENT),
            span(2, 1, chat(ASKED, calling("refund"))),
            span(3, 1, waits),
            *again,
            span(5, 1, waits | {"gen_ai.tool.call.result": "12 euros"}),
            span(6, 1, chat(ASKED, "Refunded.")),
        ]
    )
    assert (len(turn.tools), turn.tools[-1].result) == (calls, "12 euros")


@pytest.mark.parametrize("has_a_span", [False, True])
def test_pydantic_ais_deferred_calls_are_no_reply(has_a_span):
    deferred = {"calls": [], "approvals": [{"tool_name": "refund"}], "metadata": {}}
    raised = {"gen_ai.tool.name": "refund", "pydantic_ai.tool.deferral.name": "ApprovalRequired"}
    [turn] = read(
        [
            span(1, None, AGENT | {"final_result": json.dumps(deferred)}),
            span(2, 1, chat(ASKED, calling("refund"))),
            *([span(3, 1, raised)] if has_a_span else []),
        ]
    )
    assert (*brief(turn)[1:], turn.unfinished) == (
        "",
        [("refund", "not_called")],
        "awaiting_approval",
    )


def test_a_graph_that_pauses_before_any_model_call_is_a_turn():
    graph = {"openinference.span.kind": "CHAIN", "input.value": "Refund it."}
    [turn] = read([span(1, None, graph), span(2, 1, graph | {"error.type": "GraphInterrupt"})])
    assert (turn.prompt, turn.unfinished) == ("Refund it.", "awaiting_approval")
