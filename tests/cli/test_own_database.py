"""A connected laptop's backup or token must not be taken for the team server's."""

import pytest

from promptlab.agents.client import Connection, save_connection

SERVER = "https://promptlab.invalid/lab"


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["backup copy", "restore copy", "token create ci", "login-link", "mask", "reaudit"]
)
def test_a_connected_machine_says_whose_database_a_command_uses(cli, migrated_home, command):
    if command == "restore copy":
        cli("backup", "copy")
    save_connection(Connection(SERVER, "plab_token"))

    done = cli(*command.split())

    assert done.returncode == 0
    assert f"For {SERVER}, run it on that server." in done.stderr
    assert SERVER not in done.stdout


@pytest.mark.parametrize("url", ["", "not an address"])
def test_a_backup_needs_no_usable_connection(cli, migrated_home, url):
    done = cli("backup", "copy", env={"PROMPTLAB_URL": url})

    assert (done.returncode, done.stderr) == (0, "")
