"""The names that people give to the columns of a table. Earlier names are preferred."""

import re
from collections.abc import Container, Mapping, Sequence
from typing import Any

PROMPT = (
    *("prompt", "user_prompt", "prompt_text", "提示词", "instruction", "question", "query"),
    *("user_message", "user_input", "input", "input_text", "问题", "prompts", "questions"),
    "inputs",
)
# Where a table has both, `answer` is usually the expected one and `output` the model's.
RESPONSE = (
    *("response", "agent_response", "response_text", "completion", "output", "output_text"),
    *("reply", "assistant_message", "answer", "回复", "回答", "responses", "answers"),
    "outputs",
)
DATE = ("timestamp", "created_at", "date_time", "date", "日期")
# These may hold a duration, a time of day or a flag instead.
LOOSE_DATE = ("start_time", "created", "time", "时间")
_UNSPACED = {name.replace("_", ""): name for name in (*PROMPT, *RESPONSE, *DATE, *LOOSE_DATE)}


def column_name(heading: str) -> str:
    """`User Prompt`, `user-prompt` and `userPrompt` are one name."""
    name = re.sub(r"[\s_-]+", "_", heading.strip().strip("\ufeff#*:：").strip().lower())
    return _UNSPACED.get(name, name)


def named(record: Mapping[str, Any]) -> dict[str, Any]:
    return {column_name(key): value for key, value in record.items()}


def first_name(fields: Container[str], names: Sequence[str]) -> str | None:
    return next((name for name in names if name in fields), None)


def prompt_in(fields: Mapping[str, Any], name: str) -> Any:
    """An `instruction` is about the `input` beside it, so the prompt is both."""
    prompt, material = fields[name], fields.get("input")
    has_material = isinstance(material, str) and bool(material.strip())
    if name == "instruction" and isinstance(prompt, str) and has_material:
        return f"{prompt}\n\n{material}"
    return prompt
