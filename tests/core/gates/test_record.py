import json

import pytest

from promptlab.core.errors import InputError
from promptlab.core.gates.record import GateRecord
from promptlab.core.gates.results import Failure, GateResult, GateRun

SECRET = "ghp_" + "a1B2" * 9
PASSED = GateRun((GateResult("test", "test", "passed"),))
FAILED = GateRun(
    (GateResult("test", "test", "failed", failures=(Failure("a.py", 3, "test_a", "boom"),)),)
)


def test_a_record_survives_json():
    record = GateRecord(
        FAILED,
        run_id="r",
        attempt=2,
        outcome="escalated",
        reason="blocked",
        task="修复",
        agent="codex",
    )
    assert GateRecord.from_dict(json.loads(json.dumps(record.to_dict()))) == record


@pytest.mark.parametrize(("run", "outcome"), [(PASSED, "passed"), (FAILED, "failed")])
def test_a_bare_gate_run_is_a_record(run, outcome):
    record = GateRecord.from_dict(run.to_dict())
    assert (record.run, record.outcome, record.attempt) == (run, outcome, 1)


def test_secrets_are_masked_and_text_is_storable_in_both_directions():
    run = GateRun((GateResult("test", "test", "failed", tail=f"{SECRET}\x00"),))
    sent = GateRecord(run, task=f"use {SECRET}").to_dict()
    received = GateRecord.from_dict(run.to_dict() | {"task": f"use {SECRET}"})
    assert SECRET not in json.dumps(sent) + repr(received)
    assert received.run.gates[0].tail == "[masked]\ufffd"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"outcome": "passed"}, "contradicts"),
        ({"outcome": "fine"}, "'outcome'"),
        ({"attempt": 0}, "'attempt'"),
        ({"attempt": True}, "'attempt'"),
        ({"project": 3}, "'project'"),
        ({"gates": []}, "at least one gate"),
    ],
)
def test_a_bad_record_is_refused_with_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        GateRecord.from_dict(FAILED.to_dict() | change)


def test_ids_that_look_like_settings_stay_apart():
    ids = {"run_id": "auth:9f8e7d6c5b4a3928", "task_id": "reset-password:1234"}
    stored = GateRecord.from_dict(GateRecord(FAILED, task="DB_PASS=Tr0ub4dor-7", **ids).to_dict())
    assert (stored.run_id, stored.task_id, stored.task) == (*ids.values(), "DB_PASS=[masked]")
