"""No way in leaves a secret in the database or with a model. `promptlab mask` mends the past."""

import json
import re
import sqlite3

import pytest
from django.apps import apps
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile

from promptlab import Auditor
from promptlab.agents import outbox
from promptlab.audits.models import Interaction, Nudge
from promptlab.common import inbox, jobs
from promptlab.prompts.models import Prompt
from promptlab.site.stored_secrets import TABLES, mask_stored
from tests.model_server import ModelServer
from tests.releases.conftest import unpack_database

SECRET = "Tr0ub4dor-7"
ASK = f"fix the login bug. My settings:\nDB_PASS={SECRET}\nPORT=5432"
HTMX = {"HX-Request": "true"}


def everything_stored():
    return repr([list(model.objects.values_list()) for model in apps.get_models()]).lower()


def assert_masked():
    stored = everything_stored()
    assert "[masked]" in stored
    assert SECRET.lower() not in stored


@pytest.fixture
def model(monkeypatch, db):
    cache.clear()
    with ModelServer("Fine.") as server:
        server.configure(monkeypatch)
        yield server


def test_a_caller_gets_its_secret_back_and_the_history_does_not_keep_it(api):
    result = api.post("/api/v1/enhance", {"prompt": ASK, "force": True}).json()
    assert (result["original"], ASK in result["enhanced"]) == (ASK, True)
    feedback = f"It failed:\nPassword: {SECRET}\nrefused {SECRET}"
    api.post(f"/api/v1/prompts/{result['id']}/refine", {"feedback": feedback})
    assert Prompt.objects.get().rounds
    assert_masked()


@pytest.mark.parametrize(
    ("prompt", "leak"),
    [
        ('fix the login, where password = "swordfish"', "swordfish"),
        (f"fix the login at https://admin-of-the-shop:{'Qx7' * 20}@example.com/", "qx7qx7"),
    ],
)
def test_the_evidence_does_not_quote_a_secret_without_its_name(api, prompt, leak):
    api.post("/api/v1/enhance", {"prompt": prompt})
    assert Prompt.objects.exists()
    assert leak not in everything_stored()


def test_the_workbenchs_draft_keeps_the_secret_through_a_change_and_an_undo(member):
    def draft_after(**form):
        page = member.post("/workbench/", form, headers=HTMX).text
        return json.loads(re.search(r'id="next-draft"[^>]*>(.*?)</script>', page)[1])["text"]

    whole = draft_after(prompt=ASK, action="force")
    entry = Prompt.objects.get()
    addition = entry.result["additions"][0]
    shorter = draft_after(prompt=whole, entry=entry.pk, toggle=addition["id"])
    assert (ASK in shorter, addition["text"] in shorter) == (True, False)
    assert draft_after(prompt=shorter, entry=entry.pk, action="undo") == ASK
    assert Prompt.objects.count() == 1
    assert_masked()
    assert "fill in each" in member.get(entry.get_absolute_url()).text


def test_a_batch_is_masked_while_it_waits_and_afterwards(member):
    file = SimpleUploadedFile("a.jsonl", json.dumps({"prompt": ASK}).encode())
    member.post("/batches/", {"file": file})
    assert_masked()
    jobs.run_waiting()
    assert Prompt.objects.exists()
    assert_masked()


def test_a_rewrite_keeps_the_secret_from_the_model_and_gives_it_back(api, model):
    model.script("Fix the login bug, given these settings:\nDB_PASS=[[VAR_1]]\nPORT=5432")
    context = [f"I tried {SECRET} twice", "API key: 9f8e7d6c5b4a3928"]
    result = api.post("/api/v1/optimize", {"prompt": ASK, "context": context}).json()
    assert result["prompt"].endswith(f"DB_PASS={SECRET}\nPORT=5432")
    sent = repr([request.body for request in model.requests + model.judged])
    assert "I tried [masked] twice" in sent
    assert SECRET not in sent
    assert "9f8e7d" not in sent
    assert_masked()


def test_a_cached_rewrite_is_given_the_secret_of_the_prompt_that_asks(api, model):
    model.script("Fix the login bug, given these settings:\nDB_PASS=[[VAR_1]]\nPORT=5432")
    api.post("/api/v1/optimize", {"prompt": ASK})
    second = api.post("/api/v1/optimize", {"prompt": ASK.replace(SECRET, "Other-42")}).json()
    assert (second["cached"], "DB_PASS=Other-42\n" in second["prompt"]) == (True, True)


def test_a_conversations_goal_does_not_lend_its_stand_in_to_the_next_prompts_secret(api, model):
    model.script("Please connect to staging with DB_PASS=[[VAR_1]]", "Bill with TOKEN=[[VAR_1]]")
    first = {"prompt": f"connect to staging with DB_PASS={SECRET}", "conversation_id": "c"}
    result = api.post("/api/v1/optimize", first).json()
    assert (SECRET in result["prompt"], "SECRET_" in repr(result)) == (True, False)
    assert api.post("/api/v1/optimize", first).json()["cached"]
    api.post("/api/v1/optimize", {**first, "prompt": "now use TOKEN=Other-42 for billing"})
    assert "Goal: connect to staging with DB_PASS=…" in model.requests[-1].text


def test_an_answer_of_several_lines_reaches_the_model_masked(member, model):
    answer = "POSTGRES_PASSWORD: swordfish\nport: 5432"
    member.post("/workbench/", {"prompt": "fix it", "action": "rewrite", "answer:Where?": answer})
    assert "POSTGRES_PASSWORD: [masked] port: 5432" in model.requests[0].text


def test_a_secret_that_a_span_names_is_masked_in_the_later_spans_of_its_trace(api):
    def span(number, arguments):
        named = {"operation.name": "execute_tool", "tool.call.arguments": json.dumps(arguments)}
        attributes = [
            {"key": f"gen_ai.{key}", "value": {"stringValue": text}} for key, text in named.items()
        ]
        ids = {"traceId": "a" * 32, "spanId": str(number) * 16}
        return {**ids, "name": "execute_tool sh", "attributes": attributes}

    spans = [span(1, {"password": SECRET}), span(2, {"command": f"connect {SECRET}"})]
    api.post("/v1/traces", {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})
    assert "connect [masked]" in everything_stored()
    assert_masked()


def test_a_secret_that_begins_with_a_name_leaves_that_name_alone(api):
    call = {"name": "postgres", "status": "success", "arguments": {"postgres": 1, "postgr": 2}}
    body = {"agent": "a", "prompt": "DB_PASS=postgres123", "response": "Done.", "tools": [call]}
    [stored] = api.post("/api/v1/interactions", body).json()["tools"]
    assert (stored["name"], stored["arguments"]) == (call["name"], call["arguments"])


def test_the_command_masks_a_nudge_by_what_its_interaction_names(api):
    api.post("/api/v1/interactions", {"agent": "a", "prompt": "Count", "response": "I can't."})
    Interaction.objects.update(prompt=ASK)
    assert Nudge.objects.update(prompt=f"It refused {SECRET}. Try again.") == 1
    list(mask_stored())
    assert Nudge.objects.get().prompt == "It refused [masked]. Try again."


def test_a_comparison_sends_and_stores_no_secret(member, model):
    member.post("/compare/sets/", {"name": "Logins", "prompts": ASK})
    member.post("/compare/", {"prompt": ASK, "max_tokens": 100})
    jobs.run_waiting()
    assert apps.get_model("insights.SavedPrompt").objects.exists()
    assert "DB_PASS=[masked]" in model.requests[0].text
    assert_masked()


def test_a_secret_that_a_call_names_is_masked_where_the_reply_repeats_it(api):
    call = {"name": "connect", "status": "error", "arguments": {"password": SECRET}}
    body = {"agent": "a", "prompt": "Count the orders", "tools": [call]}
    api.post("/api/v1/interactions", {**body, "response": f"I cannot, as {SECRET} was refused."})
    assert "as [masked] was refused" in everything_stored()
    assert_masked()


def test_a_password_that_is_also_a_word_stays_where_it_is_the_word(api):
    body = {"agent": "a", "prompt": "POSTGRES_PASSWORD=postgres", "response": "I started postgres."}
    stored = api.post("/api/v1/interactions", body).json()
    assert (stored["prompt"], stored["response"]) == (
        "POSTGRES_PASSWORD=[masked]",
        body["response"],
    )


def test_the_outbox_holds_no_secret_and_the_callers_nudge_does(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = Auditor().handle_outcome("a", ASK, f"I can't do that with {SECRET}.")
    assert SECRET in result.nudge_prompt
    [queued] = outbox.waiting(outbox.local_folder())
    assert SECRET not in queued.read_text()
    inbox.collect()
    assert_masked()


def test_the_command_masks_what_the_first_release_stored_and_leaves_no_trace(cli, home):
    file = unpack_database(home)
    with sqlite3.connect(file) as old:
        old.execute("UPDATE prompts_prompt SET original = original || ?", [f"\nDB_PASS={SECRET}"])
        old.execute(
            "UPDATE audits_interaction SET prompt = ?, response = ? WHERE id = 1",
            [ASK, f"I used {SECRET}."],
        )
        [(prompts,)] = old.execute("SELECT count(*) FROM prompts_prompt")
    old.close()

    cached = home / "cache" / "rewrites" / "rewrite-1"
    cached.parent.mkdir(parents=True)
    cached.write_text(ASK)

    def on_disk():
        return b"".join(path.read_bytes() for path in home.glob("promptlab.sqlite3*")).lower()

    tried = cli("mask", "--dry-run").stdout
    assert f"  {prompts} prompts\n  1 interaction\n" in tried
    assert SECRET.lower().encode() in on_disk()

    assert cached.exists()

    done = cli("mask").stdout
    assert not cached.exists()
    assert f"Masked secrets in {prompts + 1} records." in done
    assert "before-migration" in done
    assert SECRET.lower().encode() not in on_disk()
    assert b"i used [masked]." in on_disk()
    assert "No secret was found" in cli("mask").stdout


# Names, figures, the team's own wording, an index of terms, and words that are made again.
NOT_MASKED = """
    audits.LaterSteps.milestones
    admin.LogEntry axes.AccessAttempt sessions.Session task_templates.Version
    projects.AddedProject projects.IndexRecord
    insights.Lesson insights.LessonProgress insights.Upgrade
    prompts.Prompt.search_words audits.Agent.mcp_tools audits.Interaction.failed_tools
    audits.ImportJob.agents audits.OtlpSender.trace_ids alerts.Alert.link alerts.Alert.reached
"""


def test_the_command_knows_every_column_of_text():
    masked = {f"{table.model}.{column}" for table in TABLES for column in table.columns}
    columns = {
        f"{model._meta.label}.{field.name}"
        for model in apps.get_models()
        for field in model._meta.concrete_fields
        if field.get_internal_type() in ("TextField", "JSONField")
    }
    assert {
        name for name in columns - masked if not name.startswith((*NOT_MASKED.split(),))
    } == set()
