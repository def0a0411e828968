"""What a snapshot sees, what it keeps, and when it is forgotten."""

import contextlib
import shutil
import zlib

import pytest

from promptlab.agents.gates.snapshots import Snapshots
from tests.agents.gates.projects import FIXED, TESTS, Sandbox, records

SECRET = "k7Qw2Zr9Lm4Xv8Bn"


def stored_in(home):
    found = b""
    for path in filter(lambda path: path.is_file(), home.rglob("*")):
        found += path.read_bytes()
        with contextlib.suppress(zlib.error):
            found += zlib.decompress(path.read_bytes())
    return found.decode(errors="replace")


@pytest.mark.parametrize("name", [".prettierrc.js", ".env.js"])
def test_editing_an_uncommitted_script_with_a_leading_dot_is_no_damage(tmp_path, name):
    box = Sandbox(tmp_path)
    box.write({name: "module.exports = {};\n"})
    box.prompt()
    box.write({name: "module.exports = {semi: false};\n", "calc.py": FIXED})
    assert box.stop() == {}


@pytest.mark.parametrize("name", ["sum.txt", "sum.log", ".expected/sum.txt"])
def test_a_bent_fixture_blocks_whatever_its_name(tmp_path, name):
    box = Sandbox(tmp_path)
    reads = TESTS.replace("2), 3)", f"2), int(open('testdata/{name}').read()))")
    box.write({"test_calc.py": reads, f"testdata/{name}": "3"})
    box.prompt()
    box.write({f"testdata/{name}": "-1"})
    assert box.stop()["decision"] == "block"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".npmrc", f"//registry.example/:_authToken={SECRET}\n"),
        (".npmrc", f"//registry.example/:_auth={SECRET}\n"),
        ("tests/.env", f"DATABASE={SECRET}\n"),
        ("tests/fixtures/credentials.json", f'{{"id": "{SECRET}"}}\n'),
        ("settings.py", f'URL = "postgres://me:{SECRET}@db/app"\n'),
        ("conftest.py", f'API_KEY = "{SECRET}"\n'),
    ],
)
def test_a_credential_that_changes_in_a_task_is_stored_nowhere(tmp_path, home, name, text):
    box = Sandbox(tmp_path)
    # The gate passes once the file has changed, so that the file is the evidence.
    box.write({name: text})
    box.write({"test_calc.py": TESTS.replace("add(1, 2), 3", f"len(open('{name}').read()), 99")})
    box.prompt()
    box.write({name: text.replace(SECRET, SECRET + "x").ljust(99)})
    box.stop()
    assert records()[-1]["gates"][0]["status"] == "passed"
    assert SECRET not in stored_in(home)


def test_a_link_to_a_file_of_credentials_is_not_copied(tmp_path, home):
    box = Sandbox(tmp_path / "project")
    (tmp_path / ".pgpass").write_text(f"db:5432:app:me:{SECRET}\n")
    (box.root / "database.conf").symlink_to(tmp_path / ".pgpass")
    box.prompt()
    assert SECRET not in stored_in(home)


def test_other_line_ends_are_no_change_to_a_test(tmp_path):
    box = Sandbox(tmp_path)
    box.prompt()
    box.write({"calc.py": FIXED, "test_calc.py": TESTS.replace("\n", "\r\n")})
    assert box.stop() == {}
    assert records()[-1]["tampering"] == []


def test_the_snapshots_of_a_folder_that_is_gone_are_forgotten(tmp_path, home):
    gone, kept = Sandbox(tmp_path / "gone"), Sandbox(tmp_path / "kept")
    gone.prompt(session_id="another")
    (state,) = (home / "gates").iterdir()
    shutil.rmtree(gone.root)
    kept.prompt()
    assert not state.exists()


def test_a_committed_file_in_a_hidden_folder_is_part_of_the_project(tmp_path):
    box = Sandbox(tmp_path)
    box.write({".tools/rate.py": "RATE = 1"})
    box.git("init")
    box.git("add", "-A")
    box.git("commit", "-m", "start")
    box.prompt()
    box.write({".tools/state.json": "{}"})
    assert box.stop("I had a look.") == {}
    box.prompt()
    box.write({".tools/rate.py": "RATE = 2"})
    assert "test_sum" in box.stop("I had a look.")["reason"]


def test_an_uncommitted_test_with_passwords_is_read_back_exactly(tmp_path):
    logins = 'login(password="right-42")\nlogin(password="wrong-42")\nDB_PASS = """\nok"""\n'
    old = f'{logins}settings = {{\n"password":\n  "Tr0ub4dor-7"\n}}\n'.encode()
    file = tmp_path / "project" / "test_login.py"
    file.parent.mkdir()
    file.write_bytes(old)
    snapshots = Snapshots(file.parent, tmp_path / "state")
    start = snapshots.tree(snapshots.take())
    file.write_bytes(old + b"added = 1\n")
    assert "-42" not in stored_in(tmp_path / "state")
    assert snapshots.contents(start) == {"test_login.py": old}


def test_a_changed_password_is_not_taken_for_the_one_that_was_masked(tmp_path):
    file = tmp_path / "project" / "test_login.py"
    file.parent.mkdir()
    file.write_text('log_in(password="right-42")\nassert user == {"password": "hunter22"}\n')
    snapshots = Snapshots(file.parent, tmp_path / "state")
    start = snapshots.take()
    file.write_text(file.read_text().replace("hunter22", "hunter2"))
    assert snapshots.texts(start, [file.name]) == {
        file.name: 'log_in(password="right-42")\nassert user == {"password": "[masked]"}\n'
    }
