import gzip
import json

import pytest

from tests.audits.checks import GIVE_UP
from tests.core.traces.samples import agent_run, lines, otlp_protobuf
from tests.core.traces.test_conversations import CHAT
from tests.workbooks import workbook


def test_audit_prints_one_audit_a_line_names_bad_rows_and_stores_nothing(cli, home):
    content = gzip.compress(
        lines(GIVE_UP, {"prompt": "x"}, {"prompt": "Sum it", "response": "42"}).encode()
    )
    done = cli("audit", "-", "--json", stdin=content, env={"PYTHONPROFILEIMPORTTIME": "1"})
    audits = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(audit["outcome"], bool(audit["nudge_prompt"])) for audit in audits] == [
        ("give_up", True),
        ("success", False),
    ]
    assert done.returncode == 2
    assert "Standard input, line 2: 'response' is missing" in done.stderr
    assert "django" not in done.stderr
    assert [path.name for path in home.iterdir()] == ["user"]


def test_audit_explains_itself_to_a_person_without_passing_on_terminal_codes(cli):
    done = cli("audit", "-", stdin=lines({**GIVE_UP, "prompt": "Find \x1b[2Jit"}))
    assert (done.returncode, "\x1b" in done.stdout) == (0, False)
    assert done.stdout.startswith("1. give_up (no_tools_called), logs\n")
    assert done.stdout.endswith("1 turn: 1 gave up.\n")


def test_audit_counts_a_reply_that_was_not_read_as_not_judged(cli):
    done = cli("audit", "-", stdin=lines({**GIVE_UP, "response": "Я не могу это сделать."}))
    assert done.stdout.endswith("1 turn: 1 not judged.\n")


def test_a_missing_file_is_one_line(cli):
    done = cli("audit", "none.json")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "Cannot read none.json" in done.stderr


@pytest.mark.slow
def test_import_stores_a_folder_here_or_on_the_team_server_and_nothing_twice(
    cli, tmp_path, start_server
):
    (tmp_path / "logs" / "may").mkdir(parents=True)
    (tmp_path / "logs" / "rows.jsonl").write_text(lines(GIVE_UP))
    (tmp_path / "logs" / "notes.txt").write_text("Not for import")
    for number, part in enumerate((agent_run()[:2], agent_run()[2:])):
        (tmp_path / "logs" / "may" / f"{number}.pb").write_bytes(otlp_protobuf(part))
    local, team = start_server(), start_server(data=tmp_path / "team")
    for server, env in (
        (team, {"PROMPTLAB_URL": team.url, "PROMPTLAB_TOKEN": team.token}),
        (local, {}),
    ):
        assert server.api("/interactions")["count"] == 0
        (tmp_path / "logs" / "chat.json").write_text(json.dumps(CHAT[:4]))
        assert cli("import", "logs", "--agent", "chat", env=env).stdout.startswith(
            "Added 3 interactions"
        )
        (tmp_path / "logs" / "chat.json").write_text(json.dumps(CHAT))
        again = cli("import", "logs", "--agent", "chat", "--json", env=env)
        assert json.loads(again.stdout) == {"added": 1, "updated": 1, "known": 2, "failed": 0}
        items = server.api("/interactions")["items"]
        assert sorted(item["agent"] for item in items) == ["chat", "chat", "logs", "support"]
        assert not any(item["nudge_id"] for item in items)


@pytest.mark.slow
def test_import_names_a_conflict_here_or_on_the_team_server(cli, tmp_path, start_server):
    (tmp_path / "monday.csv").write_text("id,prompt,response\n1,Refund order 7,Refunded.\n")
    (tmp_path / "tuesday.xlsx").write_bytes(
        workbook([["id", "question", "answer"], [1, "List them", "No."], [2, "Sum it", "4"]])
    )
    team = start_server(data=tmp_path / "team")
    for env in ({"PROMPTLAB_URL": team.url, "PROMPTLAB_TOKEN": team.token}, {}):
        done = cli("import", "monday.csv", "tuesday.xlsx", "--json", env=env)
        assert json.loads(done.stdout) == {"added": 2, "updated": 0, "known": 0, "failed": 1}
        assert (done.returncode, "tuesday.xlsx, line 2: Conflict" in done.stderr) == (2, True)
        assert cli("import", "monday.csv", env=env).returncode == 0
