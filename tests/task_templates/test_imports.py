"""An import changes only what its files were edited for."""

import json

import pytest
import yaml
from django.core.files.uploadedfile import SimpleUploadedFile

from promptlab.core.library import declared_version
from promptlab.task_templates import services
from promptlab.task_templates.files import text_digest
from promptlab.task_templates.models import Version
from tests.tabs import Tab
from tests.task_templates.texts import DEBUGGING, GATE, SQL_MIGRATION, edited

IMPORT = "/admin/templates/import/"
REWORDED = DEBUGGING.replace("senior software engineer", "patient detective")


def state():
    return services.state_of("task", "debugging")


def send(api, *texts, **options):
    files = [{"path": f"{index}.yaml", "text": text} for index, text in enumerate(texts)]
    return api.post("/api/v1/templates", {"files": files, **options})


def preview(client, action, *texts):
    files = [SimpleUploadedFile(f"{at}.yaml", text.encode()) for at, text in enumerate(texts)]
    return Tab(client, IMPORT, client.post(IMPORT, {"files": files, "action": action}))


@pytest.mark.parametrize("draft", [False, True])
def test_an_unedited_file_changes_neither_a_draft_nor_what_was_published_since(api, draft):
    services.save_draft("task", "debugging", REWORDED, author=None)
    [item] = send(api, DEBUGGING, draft=draft).json()["items"]
    assert (item["changed"], item["skipped"], state().draft.text) == (False, None, REWORDED)

    services.publish(state().draft, author=None)
    old, new = send(api, DEBUGGING, edited(GATE), draft=draft).json()["items"]
    assert (old["changed"], "text of version 1" in old["skipped"]) == (False, True)
    assert (state().stored.working.text, new["changed"]) == (REWORDED, True)

    send(api, DEBUGGING, draft=draft, force=True)
    assert state().stored.working.text == DEBUGGING


def test_an_old_export_does_not_bring_back_a_deleted_template(api):
    send(api, SQL_MIGRATION)
    services.delete("task", "sql_migration")
    assert send(api, SQL_MIGRATION).json()["items"][0]["skipped"]


def test_an_edited_file_from_an_old_export_is_refused_and_can_be_merged_as_a_draft(api):
    services.publish_text("task", "debugging", REWORDED, author=None)
    refused = send(api, edited(GATE), edited(DEBUGGING))
    assert refused.status_code == 409
    assert "1.yaml: It was made from version 1" in refused.json()["detail"]
    assert Version.objects.filter(builtin=False).count() == 1

    send(api, edited(DEBUGGING), draft=True)
    assert services.update_draft("task", "debugging", author=None).text == edited(REWORDED)


def test_a_file_from_the_latest_export_may_change_the_same_line_again(api):
    services.publish_text("task", "debugging", REWORDED, author=None)
    assert send(api, REWORDED.replace("patient", "quick")).json()["items"][0]["changed"]


def test_an_outdated_origin_does_not_hide_that_a_checked_out_file_is_behind(api):
    for text in (REWORDED, DEBUGGING):
        services.publish_text("task", "debugging", text, author=None)
    services.publish_text("task", "debugging", edited(DEBUGGING, "theirs"), author=None)
    origin = text_digest(edited(DEBUGGING, "theirs"))
    file = {"path": "a.yaml", "text": edited(REWORDED), "origin": origin}
    assert api.post("/api/v1/templates", {"files": [file]}).status_code == 409


@pytest.mark.parametrize(
    ("text", "number"),
    [
        (SQL_MIGRATION.replace("version: 1", "version: 7"), 7),
        (SQL_MIGRATION.replace("version: 1", '"version": +7'), 7),
        (SQL_MIGRATION.replace("version: 1", "version:\n  1_0"), 10),
        (SQL_MIGRATION.replace("version: 1", 'description: "a\nversion: 3\n"\nversion: 7'), 7),
        (json.dumps(yaml.safe_load(SQL_MIGRATION) | {"version": 7}), 7),
    ],
)
def test_the_declared_version_is_what_yaml_reads(api, text, number):
    assert send(api, text).json()["items"][0]["version"] == declared_version(text) == number


def test_a_file_kept_in_git_replaces_its_own_imports_but_no_other_draft(api):
    for text in (REWORDED, edited(DEBUGGING)):
        for draft in (True, False):
            assert send(api, text, draft=draft).json()["items"][0]["changed"]
    assert (state().live.number, state().draft) == (3, None)
    for comment in ("one", "two"):
        assert send(api, edited(DEBUGGING, comment), draft=True).status_code == 200

    services.save_draft("task", "debugging", edited(REWORDED, "typed"), author=api.user)
    assert "replaces draft version 6" in send(api, edited(REWORDED), draft=True).json()["detail"]


def test_the_preview_stores_nothing_and_ticks_only_what_is_safe(client_as):
    editor = client_as("editor")
    services.publish_text("task", "debugging", REWORDED, author=None)
    page = preview(editor, "publish", DEBUGGING, edited(GATE, "<b>ours"), SQL_MIGRATION)
    assert Version.objects.filter(builtin=False).count() == 1
    assert ("skipped: an older version" in page.words, "# <b>ours" in page.words) == (True, True)

    done = page.press("Publish the ticked files").words
    assert "Published: gate/test version 2, task/sql_migration version 1. Skipped: 0.yaml." in done
    assert state().live.text == REWORDED


def test_a_drafts_preview_names_the_live_lines_that_the_old_draft_lacked_too(client_as):
    services.publish_text("task", "debugging", edited(DEBUGGING, "theirs"), author=None)
    services.save_draft("task", "debugging", REWORDED, author=None)
    page = preview(client_as("editor"), "draft", edited(DEBUGGING, "mine"))
    assert "it lacks these live lines: “# theirs”" in page.words


def test_a_preview_that_has_gone_stale_is_shown_again(client_as):
    page = preview(client_as("editor"), "draft", edited(DEBUGGING))
    services.save_draft("task", "debugging", REWORDED, author=None)
    page = page.press("Save the ticked files")
    assert (page.status, state().draft.text) == (409, REWORDED)
    assert "replaces draft version 2" in page.words
    page.press("Save the ticked files", chosen=page.fields("chosen")[0]["value"])
    assert state().draft.text == edited(DEBUGGING)
