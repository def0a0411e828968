"""promptlab's own form: an object with a prompt and a response, or a table with those columns."""

import ast
import re
from typing import Any

from promptlab.core import columns
from promptlab.core.audit.interaction import Interaction
from promptlab.core.dates import Dates, is_blank
from promptlab.core.errors import InputError
from promptlab.core.traces.parts import tool_call
from promptlab.core.traces.row_ids import RowIds
from promptlab.core.traces.values import Object, as_list, as_text, first, parsed

# The names that `handle_outcome` has.
_OTHER_NAMES = {"user_prompt": "prompt", "agent_response": "response", "agent_id": "agent"}
_TEXT_COLUMNS = {*columns.PROMPT, *columns.RESPONSE}
_JSON_COLUMNS = ("tools", "context", "usage")
_FLAGS = {"1": True, "1.0": True, "yes": True, "0": False, "0.0": False, "no": False}
_DATE_SHAPE = re.compile(r"^\d{9}|\d[-/.年]\w+[-/.月]\d|\b(?:19|20)\d\d\b.*\s|\s(?:19|20)\d\d\b")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")


def is_row(record: Object) -> bool:
    """Under the names that no other format has together."""
    has_prompt = "prompt" in record or "user_prompt" in record
    return has_prompt and ("response" in record or "agent_response" in record)


def under_usual_names(record: Object) -> Object | None:
    """The row, if it has text under other usual names, such as `Question` and `Answer`."""
    fields = columns.named(record)
    texts = _texts(fields)
    has_both = [type(text) for text in texts.values()] == [str, str]
    return fields | texts if has_both else None


def from_table(cells: dict[str, str]) -> Object:
    """An empty `tools` cell means not captured, and `[]` that none was called."""
    row: Object = {
        name: cell if name in _TEXT_COLUMNS else cell.strip() or None
        for name, cell in cells.items()
    }
    seconds, flag = row.get("timestamp") or "", row.get("verified") or ""
    if seconds.isascii() and seconds.isdecimal():
        row["timestamp"] = int(seconds[:20])
    row["verified"] = _FLAGS.get(flag.lower(), flag)
    structures = {name: json_cell(name, row[name]) for name in _JSON_COLUMNS if row.get(name)}
    return row | _texts(row) | structures


def _texts(fields: Object) -> Object:
    texts = {}
    if name := columns.first_name(fields, columns.PROMPT):
        texts["prompt"] = columns.prompt_in(fields, name)
    if name := columns.first_name(fields, columns.RESPONSE):
        texts["response"] = fields[name]
    return texts


def json_cell(name: str, cell: str) -> Any:
    if is_blank(cell):
        return None
    value = parsed(cell)
    if not isinstance(value, str):
        return value
    try:
        # pandas writes a list as Python's repr.
        return parsed(as_text(ast.literal_eval(cell[:1_000_000])))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise InputError(
            f"'{name}' must be JSON, such as {'[]' if name == 'tools' else '{}'}, or empty."
        ) from None


def read_row(record: Any, dates: Dates, ids: RowIds) -> Interaction:
    if not isinstance(record, dict):
        return Interaction.from_dict(record)
    row = {name: record[other] for other, name in _OTHER_NAMES.items() if other in record} | record
    tools = _listed_calls(row) if row.get("tools") is None else row["tools"]
    found = Interaction.from_dict(row | {"timestamp": dates.read(*_date(row)), "tools": tools})
    if found.id:
        return found
    own_id, former_id = ids.of(found, row)
    return found.noting(id=own_id, former_id=former_id)


def _date(row: Object) -> tuple[Any, str]:
    """The row's date as it was written, and its column."""
    present = [name for name in (*columns.DATE, *columns.LOOSE_DATE) if name in row]
    name = next((name for name in present if _holds_date(name, row[name])), None)
    if name is None:
        return None, ""
    time = as_text(row.get("time"))
    if name == "date" and _TIME_OF_DAY.match(time) and ":" not in str(row[name]):
        return f"{row[name]} {time}", name
    return row[name], name


def _holds_date(name: str, value: Any) -> bool:
    if name in columns.DATE:
        return not is_blank(value)
    return _DATE_SHAPE.search(as_text(value)[:100]) is not None


def _listed_calls(row: Object) -> list[Object] | None:
    """`tool_calls`, as the providers call them, in the form of `tools`."""
    calls = []
    for item in as_list(parsed(row.get("tool_calls"))):
        fields = item if isinstance(item, dict) else {"name": item}
        call, result = tool_call(fields), first(fields, "result", "output")
        failure = fields.get("error") or (fields.get("status") == "error" and "It failed.")
        own = {"name": call.name.strip() or "tool", "arguments": call.value, "error": failure}
        calls.append(own if result is None else own | {"result": result})
    return calls or None
