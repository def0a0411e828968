"""The audit gets the turn's tool calls from the transcript, when it holds the whole turn."""

import json

import pytest

from tests.agents.gates.projects import Sandbox, records
from tests.core.traces.client_records import CLAIM, RECORDS


def claude(role, content):
    return {"type": role, "message": {"role": role, "content": content}}


def claude_turn(prompt, output):
    return [
        claude("user", prompt),
        claude(
            "assistant",
            [{"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "pytest"}}],
        ),
        claude("user", [{"type": "tool_result", "tool_use_id": "1", "content": output}]),
        claude("assistant", CLAIM),
    ]


def codex_turn(prompt, call):
    items = [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": prompt}]},
        {"type": "function_call", "call_id": call, "name": call, "arguments": "{}"},
        {"type": "function_call_output", "call_id": call, "output": "ok"},
        {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": CLAIM}],
        },
    ]
    return [{"type": "response_item", "payload": item} for item in items]


def audited(tmp_path, rows, ending="", **event):
    box = Sandbox(tmp_path, {"t.jsonl": "".join(json.dumps(row) + "\n" for row in rows) + ending})
    box.prompt("Fix add", **event)
    box.stop(CLAIM, transcript_path=str(tmp_path / "t.jsonl"), **event)
    return records("interaction")[-1]


def test_a_claim_that_the_last_test_run_contradicts_is_a_failure(tmp_path):
    output = "x" * 9_000 + "\npassword=hunter2\n1 failed, 1 passed in 0.1s"
    record = audited(
        tmp_path, claude_turn("An earlier task", "2 passed") + claude_turn("Fix add", output)
    )
    (call,) = record["tools"]
    assert (record["outcome"], call["arguments"]) == ("failure", {"command": "pytest"})
    assert len(call["result"]) == 300
    assert "password=[masked]" in call["result"]


def test_a_retry_records_only_the_tokens_since_the_nudge(tmp_path):
    box, rows = Sandbox(tmp_path, {}), [claude("user", "Find the bug")]
    box.prompt("Find the bug")
    for said, sent in (("I was unable to find the file.", 100), ("It is in line 2.", 250)):
        rows.append(claude("assistant", said))
        rows[-1]["message"]["usage"] = {"input_tokens": sent, "output_tokens": 9}
        (tmp_path / "t.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        box.stop(said, transcript_path=str(tmp_path / "t.jsonl"))
    assert [record["usage"]["input_tokens"] for record in records("interaction")] == [100, 250]


def test_the_calls_before_a_codex_continuation_count(tmp_path):
    rows = codex_turn("Fix add", "apply_patch") + codex_turn("The task is not done", "shell")
    assert [call["name"] for call in audited(tmp_path, rows, turn_id="t")["tools"]] == [
        "apply_patch",
        "shell",
    ]


def test_a_codex_prompt_that_is_recorded_only_as_an_event_starts_the_turn(tmp_path):
    item = {"type": "UserMessage", "content": [{"type": "text", "text": "Fix add"}]}
    asked = {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
    rows = [*codex_turn("Fix add", "earlier"), asked, *codex_turn("", "shell")[1:]]
    assert [call["name"] for call in audited(tmp_path, rows, turn_id="t")["tools"]] == ["shell"]


def test_copilots_calls_and_model_are_read(tmp_path):
    record = audited(tmp_path, RECORDS["copilot"], timestamp=1)
    assert (record["agent"], record["model"], record["outcome"]) == ("copilot", "m1", "failure")


def test_what_gemini_said_between_its_calls_is_not_its_reply(tmp_path):
    said = f"Let me run them.\n{CLAIM}"
    record = audited(tmp_path, RECORDS["gemini"], last_assistant_message=None, prompt_response=said)
    assert (record["response"], record["model"], record["outcome"]) == (CLAIM, "m1", "failure")


@pytest.mark.parametrize("earlier", ["I was unable to find the file.\n", ""])
def test_a_gemini_retry_is_judged_without_the_give_up_before_it(tmp_path, earlier):
    box = Sandbox(tmp_path, {})
    box.prompt("Find the bug")
    assert box.stop(None, prompt_response="I was unable to find the file.")["decision"] == "block"
    assert (
        box.stop(None, prompt_response=f"{earlier}The bug is the minus sign in line 2 of calc.py.")
        == {}
    )
    retry = records("interaction")[-1]
    assert (retry["response"], retry["outcome"]) == (
        "The bug is the minus sign in line 2 of calc.py.",
        "success",
    )


@pytest.mark.parametrize(
    ("rows", "ending"),
    [
        (claude_turn("Another task", "1 failed"), ""),
        (claude_turn("Fix add", "1 failed")[1:], ""),
        (claude_turn("Fix add", "1 failed")[:2], ""),
        (claude_turn("Fix add", "1 failed"), '{"type": "assistant", "mess'),
    ],
)
def test_part_of_a_turn_is_no_record(tmp_path, rows, ending):
    record = audited(tmp_path, rows, ending)
    assert (record["outcome"], record["tools"]) == ("success", None)


def test_a_secret_that_the_agent_read_is_masked_where_its_message_repeats_it(tmp_path):
    box, transcript = Sandbox(tmp_path, {}), tmp_path / "t.jsonl"
    box.prompt("Fix add")
    rows = claude_turn("Fix add", "DB_PASS=Tr0ub4dor-7")
    transcript.write_text("".join(json.dumps(row) + "\n" for row in rows))
    box.stop("The database refused Tr0ub4dor-7 twice.", transcript_path=str(transcript))
    [record] = records("interaction")
    assert record["response"] == "The database refused [masked] twice."


def test_work_that_was_called_off_in_mid_turn_is_not_nudged(tmp_path):
    said = "Understood. I have not fixed add; you will need to fix it yourself."
    typed = {"type": "queued_command", "prompt": "Hold on, I will do it myself."}
    rows = [*claude_turn("Fix add", "ok")[:3], {"type": "attachment", "attachment": typed}]
    rows.append(claude("assistant", said))
    box = Sandbox(tmp_path, {"t.jsonl": "".join(json.dumps(row) + "\n" for row in rows)})
    box.prompt("Fix add")
    box.stop(said, transcript_path=str(tmp_path / "t.jsonl"))
    assert records("interaction")[-1]["reason"] == "called_off"
