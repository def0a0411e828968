import json

import pytest

from promptlab.agents import outbox
from promptlab.audits.models import Interaction, Nudge
from promptlab.common import inbox
from promptlab.core.errors import InputError
from promptlab.sdk.audit import Auditor
from tests.audits.checks import FOUND, GIVE_UP, assert_counts_match_the_rows

URL = "/api/v1/interactions"


def stats(api, agent="logs"):
    return api.get(f"/api/v1/agents/{agent}/stats").json()


def test_a_give_up_is_nudged_and_its_retry_counts_only_in_the_nudge_figures(api):
    audit = api.post(URL, {**GIVE_UP, "id": "one", "unknown": 1}).json()
    assert (audit["id"], audit["outcome"], audit["reason"]) == ("one", "give_up", "no_tools_called")
    assert GIVE_UP["prompt"] in audit["nudge_prompt"]
    result = api.post(f"/api/v1/nudges/{audit['nudge_id']}/result", FOUND).json()
    assert (result["retry_successful"], result["improvement_detected"]) == (True, True)
    figures = stats(api)
    assert (
        figures["value_delivery"]["interactions"],
        figures["value_delivery"]["competence_score"],
    ) == (1, 90)
    assert (
        figures["nudge_mechanism"]["total_nudges"],
        figures["nudge_mechanism"]["success_rate"],
    ) == (1, 1)
    [listed] = api.get(URL).json()["items"]
    assert (listed["nudge_id"], listed["retry_successful"]) == (audit["nudge_id"], True)
    assert api.get(f"{URL}?retries=true").json()["items"][0]["retry_of"] == "one"
    assert_counts_match_the_rows()


def test_the_same_reply_again_is_no_improvement_and_only_the_first_report_counts(api):
    path = f"/api/v1/nudges/{api.post(URL, GIVE_UP).json()['nudge_id']}/result"
    for body in (GIVE_UP, FOUND):
        result = api.post(path, body).json()
        assert (result["retry_successful"], result["improvement_detected"], result["nudge_id"]) == (
            False,
            False,
            None,
        )
    assert Interaction.objects.count() == 2
    assert api.post(path, {}).status_code == 422
    assert api.post("/api/v1/nudges/none/result", FOUND).status_code == 404


def test_the_limit_is_for_each_agent_and_task(api):
    pairs = [
        ("logs", "a"),
        ("logs", "a"),
        ("logs", "b"),
        ("mail", "a"),
        ("mail", None),
        ("mail", None),
    ]
    audits = api.post(
        URL, [{**GIVE_UP, "agent": agent, "task_id": task} for agent, task in pairs]
    ).json()
    assert [bool(audit["nudge_id"]) for audit in audits] == [True, False, True, True, True, True]
    assert (audits[1]["outcome"], audits[1]["nudge_prompt"]) == ("give_up", None)


@pytest.mark.parametrize(("setting", "nudges"), [("max_nudges: 2", 2), ("auto_nudge: false", 0)])
def test_the_settings_decide_how_often_a_task_is_nudged(
    api, tmp_path, monkeypatch, setting, nudges
):
    (tmp_path / "promptlab.yaml").write_text(f"audit: {{{setting}}}")
    monkeypatch.chdir(tmp_path)
    answer = api.post(URL, GIVE_UP).json()
    for _ in range(nudges):
        answer = api.post(f"/api/v1/nudges/{answer['nudge_id']}/result", GIVE_UP).json()
    assert (answer["nudge_id"], Nudge.objects.count()) == (None, nudges)
    assert_counts_match_the_rows()


def test_the_same_id_is_stored_once_and_gets_the_same_answer(api):
    first, twin = api.post(URL, [{**GIVE_UP, "id": "x"}] * 2).json()
    again = api.post(URL, {**GIVE_UP, **FOUND, "id": "x"}).json()
    assert first | {"stored": "known"} == twin == again | {"conflict": False}
    assert again["conflict"]
    assert (Interaction.objects.count(), Nudge.objects.count()) == (1, 1)


def test_a_token_that_may_only_send_cannot_read_by_repeating_an_id(api, api_as):
    api.post(URL, {**GIVE_UP, "id": "x"})
    sender = api_as("member", send_only=True)
    assert (
        "last week"
        not in sender.post(URL, {"agent": "logs", "id": "x", "prompt": "a", "response": "b"}).text
    )
    assert sender.get(URL).status_code == api_as("viewer").post(URL, GIVE_UP).status_code == 403


def test_a_list_with_a_bad_item_names_it_and_stores_nothing(api):
    answer = api.post(URL, [GIVE_UP, {"prompt": "x"}])
    assert (answer.status_code, answer.json()["detail"][:30]) == (
        422,
        "Item 2: 'response' is missing.",
    )
    assert api.post(URL, "{oops").status_code == 400
    assert not Interaction.objects.exists()


def test_the_list_is_filtered_counted_and_newest_first(api, django_assert_max_num_queries):
    api.post(
        URL,
        [
            {**GIVE_UP, "id": "a"},
            {**GIVE_UP, **FOUND, "id": "b", "trace_id": "t"},
            {**GIVE_UP, "id": "c", "agent": "x/y"},
        ],
    )

    def listed(query):
        with django_assert_max_num_queries(9):
            page = api.get(f"{URL}?{query}").json()
        return "".join(item["id"] for item in page["items"]), page["count"]

    assert [listed(query) for query in ("", "limit=1&offset=1", "agent=logs", "agent=none")] == [
        ("cba", 3),
        ("b", 3),
        ("ba", 2),
        ("", 0),
    ]
    assert [listed(query) for query in ("agent=logs&outcome=give_up", "trace_id=t")] == [
        ("a", 1),
        ("b", 1),
    ]
    assert api.get(f"{URL}?outcome=gave_up").status_code == 422
    assert stats(api, "x%2Fy")["value_delivery"]["give_up_rate"] == 1
    assert stats(api, "none")["value_delivery"]["competence_score"] is None


def test_secrets_are_masked_and_unstorable_text_is_stored(api):
    key = "ghp_" + "a1B2" * 9
    tools = [
        {
            "name": "a\0",
            "status": "error",
            "result": {"\0": "\ud800", "big": "x" * 50_000},
            "error": key,
        }
    ]
    odd = {
        "agent": "a\0" * 300,
        "id": "\ud800" * 300,
        "model": "\0",
        "timestamp": "0001-01-01T00:00:00",
    }
    answer = api.post(
        URL,
        {**odd, "prompt": f"Use {key}", "response": f"No data found for {key}.\0", "tools": tools},
    )
    assert answer.status_code == 200
    stored = json.dumps([*Interaction.objects.values(), *Nudge.objects.values()], default=str)
    assert key not in stored
    assert "\\u0000" not in stored.replace("\\\\u0000", "")
    assert "characters left out" in answer.json()["tools"][0]["result"]
    assert_counts_match_the_rows()


def test_local_audits_arrive_through_the_outbox_with_their_nudge_and_retry(api):
    auditor = Auditor()
    nudged = auditor.handle_outcome(
        "logs", GIVE_UP["prompt"], GIVE_UP["response"], tool_telemetry=[]
    )
    auditor.handle_retry(nudged, FOUND["response"], FOUND["tools"])
    records = [json.loads(path.read_text()) for path in outbox.waiting(outbox.local_folder())]
    inbox.collect()
    for record in records:
        inbox.receive({**record, "id": f"again{record['id']}"})
    assert stats(api) == auditor.get_alignment_stats("logs")
    nudge = Nudge.objects.get()
    assert (nudge.pk, nudge.retry_successful, nudge.template) == (
        nudged.nudge_id,
        True,
        "no_data_found",
    )
    with pytest.raises(InputError, match="An audit needs"):
        inbox.receive(
            {**records[0], "id": "bad", "payload": {**records[0]["payload"], "outcome": "maybe"}}
        )
    assert_counts_match_the_rows()
