"""What each exported file held when it last agreed with the server. It needs no Django.

An export is the template's exact text, so the file itself cannot say which version it came from.
"""

from pathlib import Path

from promptlab.agents.home import home
from promptlab.agents.state_files import explaining_disk_errors, replace_file, short_hash
from promptlab.task_templates.files import text_digest


def remember(file: Path, text: str) -> None:
    with explaining_disk_errors():
        replace_file(_record_of(file), text_digest(text).encode())


def recall(file: Path) -> str:
    """The digest of that text, or nothing for a file that was not exported on this machine."""
    record = _record_of(file)
    with explaining_disk_errors():
        return record.read_text("ascii", errors="replace") if record.exists() else ""


def _record_of(file: Path) -> Path:
    return home() / "exports" / short_hash(str(file.resolve()))
