from promptlab.core.gates.record import GateRecord
from promptlab.core.gates.results import GateResult, GateRun


def test_ids_that_look_like_settings_stay_apart():
    ids = {"run_id": "auth:9f8e7d6c5b4a3928", "task_id": "reset-password:1234"}
    run = GateRun((GateResult("test", "test", "failed"),))
    stored = GateRecord.from_dict(GateRecord(run, task="DB_PASS=Tr0ub4dor-7", **ids).to_dict())
    assert (stored.run_id, stored.task_id, stored.task) == (*ids.values(), "DB_PASS=[masked]")
