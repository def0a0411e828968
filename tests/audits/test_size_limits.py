import io
import json

import pytest

from promptlab.audits import size_limits
from promptlab.audits.import_tallies import command_job
from promptlab.audits.imports.batches import store_items
from promptlab.audits.models import Interaction, Nudge
from promptlab.audits.size_limits import MAX_PART, MAX_TEXT, cut_context
from promptlab.common import inbox
from promptlab.core.traces.files import Reader
from tests.audits.checks import GIVE_UP, assert_counts_match_the_rows
from tests.core.traces.samples import agent_run, lines, otlp_json

LONG = "It begins " + "and goes on " * 30_000 + "and ends"


def post(api, record):
    assert api.post("/api/v1/interactions", record).status_code == 200


def import_(api, record):
    items = Reader(io.BytesIO(lines(record).encode()), "rows.jsonl")
    store_items(items, job=command_job("key", "rows"), default_agent="", on_batch=lambda _: None)


def deliver(api, record):
    inbox.receive({"id": "r1", "kind": "interaction", "created": 1.7e9, "payload": record})


def is_cut(text, limit=MAX_PART):
    has_ends = "It begins" in text[:20] and "and ends" in text[-20:]
    return has_ends and "characters left out" in text and len(text) < limit + 50


@pytest.mark.parametrize("way_in", [post, import_, deliver])
def test_a_huge_context_keeps_its_short_values_and_says_what_it_lost(api, way_in):
    context = {"user": 7, "page": LONG, "state": {"log": LONG}, "tags": ["a"]}
    way_in(api, {**GIVE_UP, "context": context, "unfinished": LONG})
    [item] = api.get("/api/v1/interactions").json()["items"]
    kept = item["context"]
    assert (kept["user"], kept["tags"]) == (7, ["a"])
    assert all(map(is_cut, (kept["page"], kept["state"], item["unfinished"])))


def test_a_spans_huge_error_is_cut(api):
    export = otlp_json(agent_run())
    export["resourceSpans"][0]["scopeSpans"][0]["spans"][0]["status"] = {"code": 2, "message": LONG}
    api.post("/v1/traces", export)
    assert is_cut(Interaction.objects.get().context["error"])


def test_a_context_within_the_limit_is_kept_whole():
    context = {"page": LONG[: MAX_TEXT - 20]}
    assert cut_context(context) == context


@pytest.mark.parametrize(
    "bulk",
    [{f"key {n}": n for n in range(50_000)}, dict.fromkeys("abcdefghijkl", LONG), {LONG: 1}],
    ids=["many keys", "many long values", "a long key"],
)
def test_a_context_of_any_shape_fits_and_is_not_cut_twice(bulk):
    cut = cut_context({**bulk, "user": 7})
    assert len(json.dumps(cut, ensure_ascii=False)) <= MAX_TEXT
    assert cut["…"] == f"[… {len(bulk) + 2 - len(cut):,} keys left out …]"
    assert (cut["user"], cut_context(cut)) == (7, cut)


def test_the_middle_of_a_huge_tool_record_is_left_out_after_the_audit(api):
    tools = [{"name": f"tool {number}", "status": "success"} for number in range(6000)]
    tools[3000]["status"] = "error"
    item = api.post("/api/v1/interactions", {**GIVE_UP, "tools": tools}).json()
    names = [call["name"] for call in item["tools"]]
    assert names[2499:2502] == ["tool 2499", "[… 1,000 calls left out …]", "tool 3500"]
    assert (len(names), item["reason"]) == (5001, "tool_error")
    assert_counts_match_the_rows()


def test_many_long_results_share_the_room_that_short_ones_leave(api, monkeypatch):
    monkeypatch.setattr(size_limits, "MAX_CALLS_TEXT", 10_004)
    tools = [{"name": "read", "result": result} for result in ["fine", *[LONG[:5000]] * 10]]
    short, *long = api.post("/api/v1/interactions", {**GIVE_UP, "tools": tools}).json()["tools"]
    assert short["result"] == "fine"
    assert ["4,000 characters left out" in call["result"] for call in long] == [True] * 10


def test_a_senders_own_verdict_is_cut_too(api):
    verdict = api.post("/api/v1/interactions", GIVE_UP).json()
    Interaction.objects.all().delete()
    verdict |= {"evidence": [LONG] * 12, "explanation": LONG, "nudge_prompt": LONG}
    verdict["semantic"]["reasoning"] = LONG
    deliver(api, verdict)
    row = Interaction.objects.get()
    *sentences, note = row.evidence
    assert all(map(is_cut, (*sentences, row.explanation, row.semantic["reasoning"])))
    assert note == "[… 2 sentences left out …]"
    assert is_cut(Nudge.objects.get().prompt, MAX_TEXT)
