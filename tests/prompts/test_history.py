import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from promptlab.common import keyset
from promptlab.common.jobs import run_waiting
from promptlab.prompts import refinement
from promptlab.prompts.enhancements import EnhanceOptions, enhance_into
from promptlab.prompts.history import STATES
from promptlab.prompts.models import Batch, PendingRow, Prompt


def store(text, author=None):
    entry = Prompt(author=author, source="api")
    enhance_into(entry, text, EnhanceOptions())
    return entry


def listed(client, query):
    return [entry.original for entry in client.get(f"/prompts/?{query}").context["page"].items]


def exported(client, name):
    return b"".join(client.get(f"/prompts/export.{name}")).decode("utf-8-sig")


def upload(client, content, name="prompts.csv"):
    return client.post("/batches/", {"file": SimpleUploadedFile(name, content)})


def test_search_finds_words_in_any_order_and_short_chinese_ones(member):
    for text in ("fix the login bug", "帮我修复这个登录报错", "Summarize this 100% of the time"):
        store(text)
    assert listed(member, "q=BUG+login") == ["fix the login bug"]
    assert listed(member, "q=登录") == ["帮我修复这个登录报错"]
    assert (
        listed(member, "q=%25")
        == listed(member, "task_type=summarization")
        == ["Summarize this 100% of the time"]
    )


def test_search_reads_what_the_user_wrote_and_no_boilerplate(member):
    entry = store("fix the login bug")
    question = entry.result["questions"][0]
    enhance_into(entry, entry.original, EnhanceOptions(answers={question: "a zebra"}))
    refinement.add_round(entry, "KeyError: 'quagga'")
    edited = store(f"{entry.enhanced}\n\nKeep the okapi.")

    assert listed(member, "q=zebra+quagga+login") == [entry.original]
    assert listed(member, "q=okapi") == [edited.original]
    for word in ("engineer", "constraints", "attempt"):
        assert word in entry.latest_text.lower()
        assert listed(member, f"q={word}") == []

    refinement.take_back_last_round(entry)
    assert listed(member, "q=quagga") == []


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Écris un poème", "écris"),
        ("écris un poème", "POÈME"),
        ("E\u0301cris un poème", "écris"),
        ("Die Straße", "STRASSE"),
        ("Исправь ошибку", "исправь"),
        ("İstanbul gezisi", "istanbul"),
        ("修复ＡＰＩ", "api"),
    ],
)
def test_search_ignores_case_in_every_script(member, text, word):
    store(text)
    assert listed(member, f"q={word}") == [text]


def test_older_pages_hold_still_while_prompts_arrive(member):
    for number in range(27):
        store(f"fix bug {number}")
    Prompt.objects.update(created=Prompt.objects.latest("pk").created)
    older = member.get("/prompts/").context["page"].older
    store("fix a newer bug")
    assert listed(member, f"before={older}") == ["fix bug 1", "fix bug 0"]


def test_a_search_reads_a_bounded_number_of_prompts_and_says_where_to_go_on(member, monkeypatch):
    monkeypatch.setattr(keyset, "LIMIT", 3)
    for text in ("find the needle", "fix a", "fix b", "fix c"):
        store(text)
    first = member.get("/prompts/?q=needle")
    assert ("No match so far" in first.text, "No prompt matches" in first.text) == (True, False)
    assert listed(member, f"q=needle&searched_to={first.context['page'].older}") == [
        "find the needle"
    ]


def test_each_state_lists_its_own_prompts(member):
    for text, change in (
        ("a", {}),
        ("b", {"status": "open", "refinement": {"history": [{}]}}),
        ("c", {"status": "accepted", "refinement": {"history": []}}),
        ("d", {"enhanced": "d"}),
    ):
        Prompt.objects.filter(pk=store(text).pk).update(**{"enhanced": "more", **change})
    found = {state: "".join(listed(member, f"state={state}")) for state in STATES}
    assert found == {
        "enhanced": "cba",
        "rewritten": "",
        "unchanged": "d",
        "refined": "b",
        "accepted": "c",
    }


def test_exports_follow_the_filter_and_keep_text_as_text(member):
    text = '=HYPERLINK("x") fix the ``` login bug'
    store(text)
    store("Summarize this")

    assert [item["original"] for item in json.loads(exported(member, "json?q=hyperlink"))] == [text]
    assert [
        row["prompt"] for row in csv.DictReader(io.StringIO(exported(member, "csv?q=hyperlink")))
    ] == [f"'{text}"]
    assert f"````\n{text}\n````" in exported(member, "md")


def test_only_its_author_or_an_editor_deletes_a_prompt(member, client_as):
    mine, theirs = store("fix my bug", member.user), store("fix their bug")

    assert member.post(f"/prompts/{theirs.pk}/delete/").status_code == 403
    member.post(f"/prompts/{mine.pk}/delete/")
    assert Prompt.objects.get() == theirs

    client_as("editor").post(f"/prompts/{theirs.pk}/delete/")
    assert not Prompt.objects.exists()


def test_a_spreadsheet_goes_through_and_its_bad_rows_are_named(member):
    sheet = (
        f"Our prompts\r\nid;Prompt\r\n1;fix the login bug\r\n\r\n2;\r\n3;帮我修复这个登录报错\r\n"
        f"4;{'x' * 200_001}\r\n"
    )
    page = upload(member, sheet.encode("utf-16")).url

    run_waiting()

    assert list(Prompt.objects.order_by("pk").values_list("line", flat=True)) == [3, 6]
    assert [line for line, _ in Batch.objects.get().bad_rows] == [5, 7]
    assert "Line 5: The prompt is empty." in member.get(page).text
    assert not PendingRow.objects.exists()


def test_a_batch_is_deleted_with_its_prompts_by_its_author_or_an_editor(member, client_as):
    kept = store("fix my bug")
    editors = upload(client_as("editor"), b"fix their bug", "prompts.txt").url
    done = upload(member, b"fix the login bug", "prompts.txt").url
    run_waiting()
    waiting = upload(member, b"fix the logout bug", "prompts.txt").url
    assert listed(member, "q=LOGIN") == ["fix the login bug"]

    assert member.post(f"{editors}delete/").status_code == 403
    member.post(f"{done}delete/")
    member.post(f"{waiting}delete/")
    run_waiting()

    assert listed(member, "") == ["fix their bug", kept.original]
    assert (Batch.objects.count(), PendingRow.objects.count()) == (1, 0)


def test_cancelling_a_batch_drops_the_rows_that_were_waiting(member):
    member.post(upload(member, b"fix the login bug", "prompts.txt").url)
    run_waiting()
    assert Batch.objects.get().state == "cancelled"
    assert not Prompt.objects.exists()
    assert not PendingRow.objects.exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"PK\x03\x04", "workbook"), (b"a,b\n1,2\n", "prompt"), (b"\n", "no prompts")],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(member, content, cause):
    response = upload(member, content)
    assert response.status_code == 422
    assert cause in response.context["error"]
