import contextlib
import html
import json
import re
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError

from promptlab.audits.imports import uploads
from promptlab.audits.models import Agent, ImportJob, Interaction, Nudge, UploadPart
from promptlab.audits.same_turn import same_text
from promptlab.audits.size_limits import MAX_TEXT, both_ends
from promptlab.common import jobs
from promptlab.core.traces import batches
from tests.audits.checks import GIVE_UP, assert_counts_match_the_rows
from tests.core.traces.samples import agent_run, claude, lines, otlp_protobuf
from tests.core.traces.test_conversations import CHAT
from tests.core.traces.test_transcripts import CALL, RESULT


def upload(client, content, *, run=True, **fields):
    file = SimpleUploadedFile(
        "runs.jsonl", content.encode() if isinstance(content, str) else content
    )
    assert client.post("/imports/", {"file": file, **fields}).status_code == 302
    if run:
        jobs.run_waiting()
    assert_counts_match_the_rows()
    return ImportJob.objects.first()


def states(job):
    return job.added, job.updated, job.known


def test_an_upload_names_its_bad_rows_nudges_nobody_and_adds_nothing_twice(member):
    content = lines(GIVE_UP, {"prompt": "<b>x</b>"}, {"prompt": "Sum it", "response": "4"})
    job = upload(member, content, agent="maths")
    assert (job.state, states(job), job.bad, job.formats) == ("done", (2, 0, 0), 1, "promptlab")
    assert "runs.jsonl, line 2" in member.get(job.get_absolute_url()).text
    assert states(upload(member, content, agent="maths")) == (0, 0, 2)
    assert ({row.agent.name for row in Interaction.objects.all()}, Nudge.objects.count()) == (
        {"logs", "maths"},
        0,
    )
    uploads.drop_spent_uploads()
    assert not UploadPart.objects.exists()


def test_a_conversation_that_has_grown_replaces_its_open_turn_and_an_older_copy_changes_nothing(
    member,
):
    seen = [states(upload(member, json.dumps(CHAT[:end]))) for end in (2, 4, 8, 4, 2)]
    assert seen == [(1, 0, 0), (0, 1, 0), (1, 1, 0), (0, 0, 1), (0, 0, 1)]
    assert sorted(Interaction.objects.values_list("response", flat=True)) == [
        "I found no such order.",
        "You're welcome.",
    ]


def test_a_transcript_that_was_saved_in_mid_turn_is_corrected(member):
    said = [
        ("user", "Test it"),
        ("assistant", "I will now run them."),
        ("assistant", CALL),
        ("user", RESULT),
    ]
    records = [claude(*record) for record in (*said, ("assistant", "One test fails."))]
    seen = [states(upload(member, lines(*records[:end]))) for end in (2, 4, 5, 2)]
    assert seen == [(1, 0, 0), (0, 1, 0), (0, 1, 0), (0, 0, 1)]
    assert Interaction.objects.get().response == "One test fails."


def test_a_trace_may_be_spread_over_files(member):
    for part in (agent_run()[1:3], agent_run()[3:], agent_run()[:1]):
        upload(member, otlp_protobuf(part))
    row = Interaction.objects.get()
    assert (row.agent.name, row.outcome, len(row.tools)) == ("support", "success", 1)


@pytest.fixture
def after_two_batches(monkeypatch):
    """Calls the given function as the third batch is about to be stored."""
    monkeypatch.setattr(batches, "_RECORDS", 2)

    def arrange(action):
        def interrupted(items):
            for number, batch in enumerate(batches.batched(items)):
                if number == 2:
                    monkeypatch.setattr("promptlab.audits.imports.batches.batched", batches.batched)
                    action()
                yield batch

        monkeypatch.setattr("promptlab.audits.imports.batches.batched", interrupted)

    return arrange


def test_an_import_resumes_where_it_stopped(member, after_two_batches, monkeypatch):
    def die():
        raise OperationalError("disk I/O error")

    after_two_batches(die)
    upload(member, lines(7, *[GIVE_UP] * 8), run=False)
    with contextlib.suppress(OperationalError):
        jobs.run_waiting()
    assert Interaction.objects.count() == 3
    uploads.drop_spent_uploads()
    monkeypatch.setattr(jobs, "_claimable", lambda kind: kind.objects.filter(state="running"))
    jobs.run_waiting()
    job = ImportJob.objects.get()
    assert (job.state, states(job), job.bad, Interaction.objects.count()) == (
        "done",
        (8, 0, 0),
        1,
        8,
    )


def test_cancelling_keeps_what_was_stored_and_stops(member, after_two_batches):
    after_two_batches(lambda: member.post(ImportJob.objects.get().get_absolute_url()))
    job = upload(member, lines(*[GIVE_UP] * 9))
    assert (job.state, job.added, Interaction.objects.count()) == ("cancelled", 4, 4)
    assert round(job.done / job.total * 9) == 4


def test_a_file_that_is_unreadable_missing_or_too_large_says_so(member, client_as, monkeypatch):
    job = upload(member, "Dear diary")
    assert (job.state, job.error[:22]) == ("failed", "runs.jsonl is not JSON")
    assert "Choose a file" in member.post("/imports/").text
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 5)
    answer = member.post(
        "/imports/", {"file": SimpleUploadedFile("a.json", b"[1, 2]"), "agent": "kept"}
    )
    assert (answer.status_code, 'value="kept"' in answer.text, ImportJob.objects.count()) == (
        422,
        True,
        1,
    )
    assert client_as("viewer").post(job.get_absolute_url()).status_code == 403


def test_an_import_names_its_agents_and_links_to_just_its_rows(member):
    upload(member, lines({**GIVE_UP, "prompt": "An earlier one"}))
    job = upload(member, lines(GIVE_UP, {**GIVE_UP, "agent": "a&b/<c>", "prompt": "Its own"}))
    assert job.agents == {"logs": 1, "a&b/<c>": 1}
    links = re.findall(
        r'href="(/interactions/\?import[^"]*)', member.get(job.get_absolute_url()).text
    )
    found = [member.get(html.unescape(link)).context["found"].items for link in links]
    assert [sorted(row.agent.name for row in rows) for rows in found] == [
        ["a&b/<c>", "logs"],
        ["a&b/<c>"],
        ["logs"],
    ]
    assert "a&amp;b/&lt;c&gt;" in member.get("/imports/").text
    assert member.get("/interactions/?import=x").status_code == 422


def test_undoing_deletes_only_what_the_import_added(member, client_as):
    upload(member, lines(GIVE_UP, CHAT[:2]), agent="chat")
    content = lines(GIVE_UP, CHAT, {**GIVE_UP, "agent": "new"})
    job = upload(member, content, agent="chat")
    undo = f"{job.get_absolute_url()}undo/"
    assert states(job) == (2, 1, 1)
    assert client_as("editor").post(undo).status_code == 403
    assert "Deleted 2 interactions" in member.post(undo, follow=True).text
    assert_counts_match_the_rows()
    assert Counter(row.agent.name for row in Interaction.objects.all()) == {"logs": 1, "chat": 1}
    assert Agent.objects.count() == 2
    assert states(upload(member, content, agent="chat")) == (2, 0, 2)


def test_undoing_takes_back_a_complaint_of_a_turn_that_stays(member):
    turn = {"conversation_id": "c", "prompt": "Fix it", "response": "It is fixed."}
    upload(member, lines(turn))
    job = upload(member, lines({**turn, "prompt": "That didn't work."}))
    assert Interaction.objects.get(prompt="Fix it").reopened
    member.post(f"{job.get_absolute_url()}undo/")
    assert not Interaction.objects.get().reopened
    assert_counts_match_the_rows()


def test_a_commands_batches_are_one_import_that_stops_once_undone(api, client_as):
    path = "/api/v1/interactions?imported=true&import_id=1&import_name=logs"
    api.post(path, [GIVE_UP]), api.post(path, [GIVE_UP])
    job = ImportJob.objects.get()
    assert (job.filename, job.agents, job.interactions.count()) == ("logs", {"logs": 2}, 2)
    client_as("admin").post(f"{job.get_absolute_url()}undo/")
    assert (api.post(path, [GIVE_UP]).status_code, Interaction.objects.count()) == (422, 0)


MONDAY = {"id": "1", "prompt": "Refund order 7", "response": "Refunded.", "task_id": "t"}
MONDAY["tools"] = [{"name": "refund", "status": "success"}]


@pytest.mark.parametrize(
    "other",
    [
        {"prompt": "List the invoices"},
        {"response": "I cannot do that."},
        {"prompt": "Refund order 71", "tools": MONDAY["tools"] * 2},
        {"tools": [{"name": "refund", "status": "error"}]},
        {"task_id": "another"},
        {"prompt": "Refund order 8", "verified": False},
    ],
)
def test_a_known_id_with_other_content_is_named_and_changes_nothing(member, other):
    upload(member, lines(MONDAY))
    before = list(Interaction.objects.values())
    job = upload(member, lines(MONDAY, MONDAY | other))
    assert (states(job), job.bad, list(Interaction.objects.values())) == ((0, 0, 1), 1, before)
    assert "runs.jsonl, line 2: Conflict" in member.get(job.get_absolute_url()).text


def test_one_id_for_two_turns_of_one_file_is_a_conflict(member):
    job = upload(member, lines(MONDAY, MONDAY | {"prompt": "Another"}))
    assert (states(job), job.bad) == ((1, 0, 0), 1)


def test_the_same_turn_saved_again_or_finished_is_no_conflict(member):
    turn = MONDAY | {"prompt": "Use\r\nkey sk-" + "Ab1" * 10}
    upload(member, lines(turn | {"response": "", "unfinished": "no_reply"}))
    assert states(upload(member, lines(turn))) == (0, 1, 0)
    Interaction.objects.update(prompt=turn["prompt"])  # as stored before masking knew the form
    assert states(upload(member, lines(turn | {"prompt": turn["prompt"].replace("\r", "")}))) == (
        0,
        0,
        1,
    )


def test_a_known_id_on_another_date_is_a_conflict(member):
    upload(member, lines(MONDAY | {"timestamp": "2025-11-03T14:05:59.5Z"}))
    same = [MONDAY | {"timestamp": "3 Nov 2025 15:05 CET"}, MONDAY]
    others = [MONDAY | {"timestamp": day} for day in ("2025-11-02", "2025-11-04")]
    job = upload(member, lines(*same, *others))
    assert (states(job), job.bad) == ((0, 0, 2), 2)
    assert f"{Interaction.objects.get().created:%F}" == "2025-11-03"


@pytest.mark.parametrize("by_first_release", [False, True])
def test_a_row_that_was_stored_without_its_date_gains_it(member, by_first_release):
    upload(member, lines(MONDAY))
    if by_first_release:
        Interaction.objects.update(import_job=None)
    dated = lines(MONDAY | {"timestamp": "3 Nov 2025"})
    assert [states(upload(member, dated)) for _ in range(2)] == [(0, 1, 0), (0, 0, 1)]
    assert f"{Interaction.objects.get().created:%F}" == "2025-11-03"


def test_a_prompt_that_was_masked_more_when_it_was_stored_stays_as_it_is(member):
    upload(member, lines(MONDAY | {"prompt": "Set [masked] now"}))
    assert states(upload(member, lines(MONDAY | {"prompt": "Set your-key-here now"}))) == (0, 0, 1)


def test_a_live_turn_sent_again_with_a_new_time_is_no_conflict(api):
    for day in ("2025-11-03", "2025-11-04"):
        answer = api.post("/api/v1/interactions", MONDAY | {"timestamp": day}).json()
    assert (answer["stored"], answer["conflict"]) == ("known", False)


@pytest.mark.parametrize("filler", ["", "Then I waited.\n" * 20_000], ids=["short", "cut"])
@pytest.mark.parametrize("stored_secret", ["Zx81kqPw77", "[masked]"])
def test_a_secret_that_was_stored_where_it_is_repeated_is_no_conflict(
    member, filler, stored_secret
):
    reply = f"I signed in with Zx81kqPw77 today. {filler}It worked."
    turn = MONDAY | {"prompt": "Use password=Zx81kqPw77", "response": reply}
    upload(member, lines(turn))
    assert "Zx81" not in Interaction.objects.get().response
    # As 0.1.0 stored it.
    Interaction.objects.update(
        prompt=f"Use password={stored_secret}", response=both_ends(reply, MAX_TEXT)
    )
    job = upload(member, lines(turn, turn | {"response": reply.replace("worked", "failed")}))
    assert (states(job), job.bad) == ((0, 0, 1), 1)


@pytest.mark.parametrize(
    ("stored", "sent", "same"),
    [
        ("a red fox ran", "a [masked] ran", True),
        ("[masked] and b\nc and d", "a and b\nc and [masked]", True),
        ("use [masked] or b", "use a or [masked]", True),
        ("use [masked] or b", "use [masked] or [masked]", True),
        ("use [masked]", "use [masked] and delete it", False),
        ("use [masked]", "use it\nand delete it", False),
        ("a fox ran", "a [masked] sat", False),
        ("a ran", "a [masked] ran", False),
    ],
)
def test_a_mask_stands_only_for_what_it_may_hide(stored, sent, same):
    assert same_text(stored, sent) is same


def test_a_file_that_the_first_release_imported_adds_nothing_and_gets_its_dates(member, api):
    rows = [
        {"prompt": "a", "response": "b", "timestamp": "2025-11-03T14:05:00Z"},
        *[{"prompt": "a", "response": "b", "timestamp": "3 Nov 2025"}] * 2,
        {"prompt": "c", "response": "d", "date": "2025-11-03", "tool_calls": ["find"]},
        {"input": "e", "output": "f", "timestamp": "2025-11-03"},
    ]
    # As 0.1.0 gave them to these rows.
    ids = [
        "row-433b437e703adca10351b5d4be88e9ed",
        "row-1cc13ddb15d37c853477c1952c01dc23",
        "row-60d66af12ceda2d2f19244f66995c8e0",
        "row-cf30bf9b4fb1e74c371397a3b4ad8d4f",
        "turn-1c9d356f4ac7d03d7cb43336220d750b8110",
    ]
    stored = [{"id": key, "agent": "old", "prompt": "", "response": ""} for key in ids]
    stored[0] |= rows[0]
    api.post("/api/v1/interactions?imported=true", stored)
    assert states(upload(member, lines(*rows), agent="old")) == (0, 4, 1)
    assert states(upload(member, lines(*rows), agent="old")) == (0, 0, 5)
    assert [f"{row.created:%F}" for row in Interaction.objects.all()] == ["2025-11-03"] * 5


def test_a_former_id_cannot_take_over_a_row_whose_id_was_given(api):
    path = "/api/v1/interactions?imported=true"
    api.post(path, MONDAY)
    assert api.post(path, MONDAY | {"id": "2", "former_id": "1"}).json()["stored"] == "added"


def test_the_api_refuses_a_date_that_it_would_have_to_make_up(api):
    for query, date in [("", "yesterday"), ("", "3/4/2025"), ("?imported=true", "2999-01-01")]:
        answer = api.post(f"/api/v1/interactions{query}", {**GIVE_UP, "timestamp": date})
        assert (answer.status_code, date in answer.json()["detail"]) == (422, True)
    assert not Interaction.objects.exists()
