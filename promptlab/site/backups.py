"""Backups. Each is a SQLite file, whatever the database, so one also moves an installation."""

import contextlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection
from django.utils import timezone

from promptlab.agents.home import home
from promptlab.agents.state_files import locked, remove_tree
from promptlab.core.errors import InputError, is_disk_full
from promptlab.site import database_schema
from promptlab.site.database_copy import copy_rows, sqlite_alias
from promptlab.site.environment import make_private

_KEPT = 3
_SCRATCH_PREFIX = ".promptlab-"
_SCRATCH_FILE = "database.sqlite3"
_NOT_A_BACKUP = "{} is not a promptlab backup, or it is damaged. Nothing was changed."


class Restored(NamedTuple):
    saved: Path | None  # where the old contents are
    kept_access: bool  # if not, people have the access that the backup gives them


def back_up(path: Path) -> None:
    """Safe while the server runs. The file appears whole or not at all."""
    on_sqlite = connection.vendor == "sqlite"
    if on_sqlite and path.resolve() == Path(connection.settings_dict["NAME"]).resolve():
        raise InputError(f"{path} is the database itself. Choose another file.")
    try:
        with _scratch_file(path.parent) as partial:
            if connection.vendor == "sqlite":
                with connection.cursor() as cursor:
                    cursor.execute("VACUUM INTO %s", [str(partial)])
            else:
                with sqlite_alias(partial) as alias:
                    copy_rows(DEFAULT_DB_ALIAS, alias)
            partial.chmod(0o600)
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def back_up_before(what: str) -> Path:
    """An automatic backup in the data folder. The latest few of each kind are kept."""
    path = _automatic(what)
    back_up(path)
    for old in sorted(path.parent.glob(f"before-{what}-*.sqlite3"))[:-_KEPT]:
        old.unlink()
    return path


def restore(path: Path) -> Restored:
    """Replace everything but people's access with a backup, brought up to this release."""
    from promptlab.accounts.restored_access import keep_todays_access

    with _scratch_file(home()) as copy:
        try:
            shutil.copyfile(path, copy)
        except OSError as error:
            if is_disk_full(error):
                raise InputError(
                    f"There is no room in {home()} for a copy of {path}. Nothing was changed."
                ) from None
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        _check(copy, path)
        with sqlite_alias(copy) as alias:
            if database_schema.is_behind(alias, str(path)):
                database_schema.migrate(alias)
            saved = _save_current()
            apps = {app for app, _ in database_schema.applied(DEFAULT_DB_ALIAS)}
            kept_access = {"accounts", "sessions"} <= apps and keep_todays_access(alias)
            if connection.vendor == "sqlite":
                _overwrite(copy)
            else:
                copy_rows(alias, DEFAULT_DB_ALIAS)
    return Restored(saved, kept_access)


def remove_leftovers(folder: Path) -> None:
    """The copies that a killed backup or restore left in `folder`. One under way holds its lock."""
    for copy in list(folder.glob(f"{_SCRATCH_PREFIX}*/{_SCRATCH_FILE}")):
        with contextlib.suppress(OSError), locked(copy.with_name("lock"), patience=0):
            remove_tree(copy.parent)


def _automatic(what: str) -> Path:
    folder = home() / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder / f"before-{what}-{timezone.now():%Y%m%d-%H%M%S-%f}.sqlite3"


@contextlib.contextmanager
def _scratch_file(beside: Path) -> Iterator[Path]:
    remove_leftovers(beside)
    with (
        tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=beside) as folder,
        locked(Path(folder, "lock")),
    ):
        yield Path(folder, _SCRATCH_FILE)


def _check(copy: Path, original: Path) -> None:
    try:
        with contextlib.closing(sqlite3.connect(copy)) as database:
            ours = database.execute(
                "SELECT 1 FROM django_migrations WHERE app = 'task_templates'"
            ).fetchone()
            if ours and database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]:
                return
    except sqlite3.DatabaseError:
        pass
    raise InputError(_NOT_A_BACKUP.format(original))


def _save_current() -> Path | None:
    try:
        return back_up_before("restore") if database_schema.applied(DEFAULT_DB_ALIAS) else None
    except DatabaseError as error:
        damaged = getattr(error.__cause__, "sqlite_errorname", "").startswith(
            ("SQLITE_CORRUPT", "SQLITE_NOTADB")
        )
        if not damaged:
            raise
    # A damaged database is the usual reason to restore. It cannot be copied, so it is moved aside.
    connection.close()
    saved = _automatic("restore").with_suffix(".damaged")
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(FileNotFoundError):
            shutil.move(f"{connection.settings_dict['NAME']}{suffix}", f"{saved}{suffix}")
    make_private(connection.settings_dict["NAME"])
    return saved


def _overwrite(copy: Path) -> None:
    """Through SQLite, not the file system, so a running server sees the old data or the new."""
    connection.ensure_connection()
    with contextlib.closing(sqlite3.connect(copy)) as source:
        source.backup(connection.connection)
