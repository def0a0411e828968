import contextlib
import sqlite3
import stat
import subprocess

import pytest

from tests.server import Server, Visitor, wait_for

pytestmark = pytest.mark.slow


def status_with(server, token):
    return server.request("GET", "/api/v1/me", headers={"Authorization": f"Bearer {token}"})[0]


def sql(home, statement):
    with contextlib.closing(sqlite3.connect(home / "promptlab.sqlite3")) as database, database:
        return database.execute(statement).fetchall()


def modes(home):
    return {stat.S_IMODE(file.stat().st_mode) for file in home.glob("promptlab.sqlite3*")}


def test_a_revoked_token_stays_revoked_and_the_others_go_on_working(server, cli, home):
    kept = server.token
    cli("backup", "earlier")
    lost = server.run("token", "create", "lost")
    cli("backup", "later")
    sql(home, "UPDATE accounts_apitoken SET revoked = datetime() WHERE name = 'lost'")
    newer = server.run("token", "create", "newer")

    for backup in ("later", "earlier", "later"):
        assert cli("restore", backup).returncode == 0
        assert [status_with(server, token) for token in (kept, lost, newer)] == [200, 401, 200]


def test_people_keep_todays_access_and_what_has_ended_stays_ended(server, cli, home):
    Visitor(server).get(server.login_link())
    link = server.login_link()
    assert sql(home, "SELECT count(*) FROM django_session") == [(1,)]
    cli("backup", "team.backup")
    Visitor(server).get(link)
    sql(home, "DELETE FROM django_session")
    sql(home, "UPDATE accounts_user SET password = '!new', role = 'viewer', is_active = false")

    assert cli("restore", "team.backup").returncode == 0

    assert sql(home, "SELECT password, role, is_active FROM accounts_user") == [
        ("!new", "viewer", 0)
    ]
    assert sql(home, "SELECT * FROM django_session") == []
    assert sql(home, "SELECT * FROM accounts_signinlink") == []


def invite(server, admin, name):
    """Their row's id, and a token of theirs."""
    admin.post("/admin/people/", {"username": name, "role": "editor"})
    [(pk,)] = sql(server.home, f"SELECT id FROM accounts_user WHERE username = '{name}'")
    return pk, server.run("token", "create", "laptop", "--user", name)


@pytest.fixture
def admin(server):
    visitor = Visitor(server)
    visitor.get(server.login_link())
    return visitor


def test_an_older_backup_and_then_a_newer_one_revive_nobody(server, admin, cli):
    cli("backup", "older")
    left, their_token = invite(server, admin, "left")
    _, other_token = invite(server, admin, "stayed")
    cli("backup", "newer")
    admin.post(f"/admin/people/{left}/", {"action": "deactivate"})

    for backup in ("older", "newer"):
        assert "as it was at the backup" not in cli("restore", backup).stdout
        assert [status_with(server, token) for token in (their_token, other_token)] == [401, 200]

    admin.post(f"/admin/people/{left}/", {"action": "activate"})
    assert cli("restore", "newer").returncode == 0
    assert sql(server.home, "SELECT min(is_active) FROM accounts_user") == [(1,)]
    assert status_with(server, their_token) == 401


@pytest.mark.parametrize("is_dated", [True, False])
def test_a_new_machine_lets_people_in_and_learns_from_a_newer_backup(
    server, admin, cli, tmp_path, is_dated
):
    left, their_token = invite(server, admin, "left")
    demoted, other_token = invite(server, admin, "demoted")
    cli("backup", "older")
    admin.post(f"/admin/people/{left}/", {"action": "deactivate"})
    if is_dated:
        admin.post(f"/admin/people/{demoted}/", {"role": "viewer"})
    else:
        sql(server.home, "UPDATE accounts_user SET access_changed = NULL")
    cli("backup", "newer")
    access = "SELECT username, role, is_active FROM accounts_user"
    (tmp_path / "new").mkdir()
    moved = Server(tmp_path / "new")
    moved.token = server.token

    assert "as it was at the backup" in moved.run("restore", tmp_path / "older")
    moved.start()
    try:
        assert status_with(moved, their_token) == 200
        for backup in ("newer", "older"):
            moved.run("restore", tmp_path / backup)
            assert [status_with(moved, token) for token in (their_token, other_token)] == [401, 200]
            assert sql(moved.home, access) == sql(server.home, access)
    finally:
        moved.stop()


def test_the_database_is_private_when_new_when_found_open_and_when_replaced(server, cli, home):
    server.api("/enhance", {"prompt": "fix the login bug"})
    assert modes(home) == {0o600}
    cli("backup", "team.backup")
    server.stop()
    for file in home.glob("promptlab.sqlite3*"):
        file.chmod(0o644)
    server.start()
    assert modes(home) == {0o600}
    server.stop()
    for file in home.glob("promptlab.sqlite3*"):
        file.write_bytes(b"damaged" * 1000)
    assert "access is as it was at the backup" in cli("restore", "team.backup").stdout
    assert modes(home) == {0o600}


def test_the_copy_of_a_killed_restore_is_removed_but_not_one_in_use(server, cli, home, tmp_path):
    cli("backup", "team.backup")
    with contextlib.closing(sqlite3.connect(home / "promptlab.sqlite3")) as database:
        database.execute("BEGIN IMMEDIATE")  # so that the restore cannot finish
        command = [*server.command, "restore", tmp_path / "team.backup"]
        restore = subprocess.Popen(command, env=server.env)
        (copy,) = wait_for(lambda: list(home.glob(".promptlab-*/database.sqlite3")))
        assert cli("backup", str(home / "beside.backup")).returncode == 0
        assert copy.exists()
        restore.kill()
        restore.wait()

    server.stop()
    server.start()

    assert list(home.rglob(".promptlab-*")) == []


def test_access_is_kept_from_a_database_that_dates_no_change(server, cli, home):
    cli("backup", "team.backup")
    server.stop()
    sql(home, "UPDATE accounts_user SET role = 'viewer'")
    sql(home, "ALTER TABLE accounts_user DROP COLUMN access_changed")

    assert cli("restore", "team.backup").returncode == 0

    assert sql(home, "SELECT role FROM accounts_user") == [("viewer",)]
