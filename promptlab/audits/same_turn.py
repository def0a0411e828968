"""Whether a row that comes with a stored row's id is that turn again, or another."""

from datetime import datetime, timedelta
from typing import Any, Literal

from promptlab.audits.models import Channel, Interaction, Outcome
from promptlab.audits.size_limits import MAX_TEXT
from promptlab.core.secrets import MASK
from promptlab.core.text import unix_newlines
from promptlab.core.traces.ids import is_made
from promptlab.core.traces.redaction import Masker

# A spreadsheet drops the seconds when it saves a file again.
_SAME_TIME = timedelta(minutes=1)


def has_given_id(row: Interaction) -> bool:
    """Only an id that someone chose can be given to two turns, as when two files count from 1."""
    is_of_trace = bool(row.trace_id) and row.key.startswith(row.trace_id)
    return not is_made(row.key) and not is_of_trace


def is_other_request(old: Interaction, new: Interaction) -> bool:
    other_task = bool(old.task_id and new.task_id) and old.task_id != new.task_id
    return other_task or not same_text(old.prompt, new.prompt)


def is_other_work(old: Interaction, new: Interaction) -> bool:
    # Either copy may lack the tool record, or its end.
    other_calls = any(map(_is_other_call, old.tools or (), new.tools or ()))
    return other_calls or not same_text(old.response, new.response)


def compare_dates(
    old: Interaction | None, new: Interaction, stated: datetime | None
) -> Literal["same", "other", "gained"]:
    """`stated` is the date that came with `new`. It is gained if `old` was stored without one."""
    if old is None or stated is None or abs(stated - old.created) < _SAME_TIME:
        return "same"
    # A live caller may put a new time on each try at sending a turn.
    are_imported = old.source == new.source == Channel.IMPORT
    if not are_imported or not has_given_id(new):
        return "same"
    if old.auto_outcome == Outcome.UNFINISHED:  # a log may date a turn by its last event
        return "same"
    if not _has_date_of_import(old):
        return "other"
    return "gained" if stated < old.created else "same"


def _has_date_of_import(row: Interaction) -> bool:
    """Whether its file gave no date that could be used, so that the clock's was stored."""
    if row.import_job:
        return row.created >= row.import_job.created
    # 0.1.0 noted no job, and took any date that it could not read for now, to the microsecond.
    return row.created.microsecond != 0


def same_text(stored: str, sent: str) -> bool:
    """A file may have been saved again with other line ends, and masked by other rules."""
    if stored == sent:
        return True
    old = unix_newlines(Masker().text(stored)).strip()
    new = unix_newlines(sent).strip()
    if min(len(stored), len(sent)) > MAX_TEXT:
        return _same_ends(old, new)
    has_same_lines = old.count("\n") == new.count("\n")
    return has_same_lines and all(map(_same_line, old.split("\n"), new.split("\n")))


def _same_ends(one: str, other: str) -> bool:
    """Each has lost its middle, at a place that moves with every mask."""
    size = MAX_TEXT // 4
    starts = (text[:size].split()[:-1] for text in (one, other))
    ends = (reversed(text[-size:].split()[1:]) for text in (one, other))
    return all(map(_same_but_for_masks, *starts)) and all(map(_same_but_for_masks, *ends))


def _same_line(one: str, other: str) -> bool:
    if _same_but_for_masks(one, other):
        return True
    # Each may hide a word that the other shows.
    words = one.split(" "), other.split(" ")
    return len(words[0]) == len(words[1]) and all(map(_same_but_for_masks, *words))


def _same_but_for_masks(one: str, other: str) -> bool:
    return one == other or _hides(one, other) or _hides(other, one)


def _hides(masked: str, line: str) -> bool:
    """Whether `masked` is `line` with more masks.

    Masking the stored text again cannot settle this. The name that showed a secret may be in
    another part of the record, and by now masked in both copies.
    """
    opening, *pieces = masked.split(MASK)
    if not pieces or not line.startswith(opening) or not line.endswith(pieces[-1]):
        return False
    start = len(opening)
    for number, piece in enumerate(pieces, 1):
        if line.startswith(MASK + piece, start):
            start += len(MASK + piece)
            continue
        is_last = number == len(pieces)
        end = len(line) - len(piece) if is_last else line.find(piece, start + 1)
        if end <= start or MASK in line[start:end]:
            return False
        start = end + len(piece)
    return start == len(line)


def _is_other_call(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """An inferred status may change with the rules, so only a stated one counts."""
    is_stated = not (old.get("inferred") or new["inferred"])
    return bool(old["name"] != new["name"] or (is_stated and old["status"] != new["status"]))
