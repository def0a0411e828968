import pytest

from promptlab import Auditor, InputError
from promptlab.agents import outbox
from promptlab.agents.last_message import audit_last_message
from tests.server import wait_for

PROMPT, GAVE_UP, DELIVERED = (
    "Find the logs for error 500",
    "No logs found.",
    "Found 3 entries in the archive.",
)


@pytest.fixture
def team(start_server, tmp_path, monkeypatch):
    """A server with a data folder of its own.

    No background sender starts, so only the Auditor can deliver.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(outbox, "wake_sender", lambda connection: None)
    return start_server(data=tmp_path / "team")


def figures(stats):
    nudges = stats["nudge_mechanism"]
    return (
        stats["value_delivery"]["interactions"],
        nudges["total_nudges"],
        nudges["successful_nudges"],
    )


def test_a_lazy_agent_is_nudged_by_the_server_and_its_retry_is_recorded_there(team):
    auditor = Auditor(url=team.url, token=team.token)
    agent = auditor.wrap(
        lambda prompt: DELIVERED if "archives" in prompt else (GAVE_UP, []), agent_id="ops/日志"
    )
    assert agent(PROMPT) == DELIVERED
    [stored] = team.api("/interactions")["items"]
    assert (stored["agent"], stored["reason"], stored["retry_successful"]) == (
        "ops/日志",
        "no_tools_called",
        True,
    )
    assert figures(auditor.get_alignment_stats("ops/日志")) == (1, 1, 1)

    quiet = auditor.handle_outcome("quiet", PROMPT, GAVE_UP, auto_nudge=False)
    assert (quiet.outcome, quiet.nudge_prompt) == ("give_up", None)
    assert figures(team.api("/agents/quiet/stats")) == (1, 0, 0)

    other = Auditor(url=team.url, token=team.token)
    results = [
        each.handle_outcome("shared", PROMPT, GAVE_UP, task_id="t") for each in (auditor, other)
    ]
    assert [(result.semantic.is_refusal, bool(result.nudge_id)) for result in results] == [
        (True, True),
        (True, False),
    ]


def test_nothing_is_lost_while_the_server_is_down_or_refuses_the_token(team, caplog):
    auditor = Auditor(url=team.url, token=team.token)
    before = auditor.handle_outcome("a", "Find the first log", GAVE_UP)
    assert (
        Auditor(url=team.url, token="wrong").handle_outcome("a", PROMPT, DELIVERED).outcome
        == "success"
    )
    assert "401" in caplog.text
    team.stop()
    assert auditor.handle_retry(before, DELIVERED).retry_successful
    during = auditor.handle_outcome("a", PROMPT, GAVE_UP)
    with pytest.raises(InputError, match="Cannot reach"):
        auditor.get_alignment_stats("a")
    team.start()
    assert auditor.handle_retry(during, DELIVERED).retry_successful
    assert figures(auditor.get_alignment_stats("a")) == (3, 2, 2)


def test_a_local_server_picks_up_what_a_hook_audited(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    audit_last_message("coder", "t", PROMPT, "I will now search the archive.")
    audit_last_message("coder", "t", PROMPT, DELIVERED)
    assert wait_for(lambda: figures(server.api("/agents/coder/stats")) == (1, 1, 1))


def test_the_servers_nudge_reaches_the_agent_with_the_requests_secret(team):
    prompt = f"{PROMPT}\nDB_PASS=Tr0ub4dor-7"
    record = Auditor(url=team.url, token=team.token).handle_outcome("ops", prompt, GAVE_UP)
    assert prompt in record.nudge_prompt
    assert "Tr0ub4dor" not in repr(team.api("/interactions"))
