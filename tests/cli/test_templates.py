import json
import re

import pytest

from promptlab.core.library import builtin_library
from tests.task_templates.texts import DEBUGGING, SQL_MIGRATION


def test_an_exported_folder_validates_without_django_or_a_database(cli, home, tmp_path):
    assert cli("templates", "export", "out").returncode == 0
    assert (tmp_path / "out/task/debugging.yaml").read_bytes() == DEBUGGING.encode()

    done = cli("templates", "validate", "out", env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert done.stdout.startswith(f"{len(list(builtin_library()))} templates valid")
    assert "promptlab.task_templates.files" in done.stderr
    assert "| django" not in done.stderr
    assert not list(home.glob("*.sqlite3"))


def test_every_problem_is_listed_and_the_first_is_the_error(cli, tmp_path):
    (tmp_path / "a.yml").write_text(
        SQL_MIGRATION.replace("cues", "cue").replace("n: 1", "n: x"), encoding="utf-8"
    )
    done = cli("templates", "validate", "a.yml")
    assert done.returncode == 2
    assert [line[:8] for line in done.stdout.splitlines()] == ["a.yml:2:", "a.yml:3:"]
    assert done.stderr.startswith("promptlab: a.yml, line 2: version")
    assert done.stderr.count("\n") == 1
    assert json.loads(cli("templates", "validate", "-", "--json", stdin=SQL_MIGRATION).stdout)[
        "valid"
    ]


def test_a_missing_path_or_an_unnamed_template_is_one_line(cli):
    for args in (("validate", "nowhere"), ("validate", "."), ("export", "nothing.yaml")):
        done = cli("templates", *args)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_an_import_applies_to_commands_at_once_and_exports_exactly(cli, tmp_path, migrated_home):
    (tmp_path / "in.yml").write_bytes(SQL_MIGRATION.replace("\n", "\r\n").encode("utf-8-sig"))

    assert (
        cli("templates", "import", "in.yml").stdout == "task/sql_migration: published, version 1\n"
    )

    assert (
        json.loads(cli("enhance", "Write a migration", "--json").stdout)["task_type"]
        == "sql_migration"
    )
    cli("templates", "export", "sql_migration.yaml")
    assert (tmp_path / "sql_migration.yaml").read_bytes() == SQL_MIGRATION.encode()


def test_an_old_file_is_skipped_and_named_unless_forced(cli, tmp_path, migrated_home):
    (tmp_path / "old.yaml").write_text(DEBUGGING, encoding="utf-8")
    cli("templates", "import", "-", stdin=f"{DEBUGGING}# Later\n")

    done = cli("templates", "import", "old.yaml")

    assert done.returncode == 0
    assert done.stdout.startswith("task/debugging: skipped. It is the text of version 1")
    forced = cli("templates", "import", "old.yaml", "--force")
    assert forced.stdout == "task/debugging: published, version 3\n"


def test_importing_an_export_names_only_what_was_edited(cli, tmp_path, migrated_home):
    cli("templates", "export", "out")
    (tmp_path / "out/task/debugging.yaml").write_text(f"{DEBUGGING}# Edited\n", encoding="utf-8")

    done = cli("templates", "import", "out")

    assert done.stdout.splitlines() == [
        "task/debugging: published, version 2",
        f"{len(list(builtin_library())) - 1} templates unchanged.",
    ]


@pytest.mark.slow
def test_two_edits_of_one_line_clash_only_if_the_export_came_before_the_other(
    cli, tmp_path, server
):
    file = tmp_path / "out/task/debugging.yaml"

    def import_with(old, new, *options):
        file.write_text(file.read_text("utf-8").replace(old, new), encoding="utf-8")
        return cli("templates", "import", "out", *options)

    cli("templates", "export", "out")
    theirs = DEBUGGING.replace("senior software", "calm").encode()
    server.request("PUT", "/api/v1/templates/task/debugging", theirs)

    assert "takes back changes" in import_with("senior software", "patient").stderr
    tried = cli("templates", "import", "out", "--dry-run")
    assert (tried.returncode, "later work in task/debugging" in tried.stderr) == (2, True)
    forced = cli("templates", "import", "out", "--dry-run", "--force").stdout
    assert re.search(r"\n  - .*a calm .*\n  \+ .*a patient .*\n1 template would change", forced)
    assert server.api("/templates/task/debugging") == theirs

    assert "debugging: published" in import_with("patient", "quick", "--force").stdout
    assert "debugging: published" in import_with("a quick", "a tidy").stdout

    server.request("PUT", "/api/v1/templates/task/debugging", theirs)
    cli("templates", "export", "out")
    assert "debugging: published" in import_with("a calm", "a careful").stdout
