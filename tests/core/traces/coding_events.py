"""Coding clients' log events, written from the names that their manuals give."""

from tests.core.traces.samples import START


def export(*events, service="claude-code", prefix="claude_code", first=0, **ids):
    """Each event is its name and its attributes. `ids` are the records' `traceId` and `spanId`."""
    records = [
        {
            "timeUnixNano": str(START + number * 10**9),
            "body": {"stringValue": f"{prefix}.{name}"},
            "attributes": pairs({"event.name": name, "event.sequence": number, **fields}),
            **ids,
        }
        for number, (name, fields) in enumerate(events, first)
    ]
    resource = {"attributes": pairs({"service.name": service})}
    return {"resourceLogs": [{"resource": resource, "scopeLogs": [{"logRecords": records}]}]}


def pairs(fields):
    return [{"key": key, "value": {"stringValue": str(value)}} for key, value in fields.items()]


def turn(prompt_id="p1", prompt="List the failed jobs.", reply="Two jobs failed.", **tool):
    request = {"model": "m1", "input_tokens": 5, "cache_read_tokens": 90, "output_tokens": 5}
    bash = {"tool_name": "Bash", "tool_use_id": f"t-{prompt_id}", "success": "true"}
    events = [
        ("user_prompt", {"prompt": prompt}),
        ("api_request", request | {"cost_usd": 0.25}),
        ("assistant_response", {"response": "Let me look."}),
        ("tool_decision", bash | {"decision": "accept"}),
        ("tool_result", bash | {"tool_input": '{"command": "ls logs"}'} | tool),
        ("api_request", request | {"cost_usd": 0.25}),
        ("assistant_response", {"response": reply, "query_source": "repl_main_thread"}),
        ("assistant_response", {"response": "Failed jobs", "query_source": "session_title"}),
    ]
    return [(name, {"session.id": "s1", "prompt.id": prompt_id, **rest}) for name, rest in events]


def hidden_turn():
    """As it is sent by default."""
    hidden = {"prompt": "<REDACTED>", "response": "<REDACTED>"}
    return [
        (name, {key: hidden.get(key, value) for key, value in fields.items()})
        for name, fields in turn()
    ]
