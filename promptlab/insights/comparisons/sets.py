"""Saved sets of prompts."""

from collections.abc import Iterable
from typing import NamedTuple

from promptlab.accounts.models import User
from promptlab.common.transactions import write_transaction
from promptlab.core.errors import InputError
from promptlab.core.prompts.batch import read_prompts
from promptlab.core.secrets import mask
from promptlab.core.text import storable, unix_newlines
from promptlab.insights.comparisons.models import PromptSet, SavedPrompt
from promptlab.prompts import history

MAX_PROMPTS = 200
MAX_CHARACTERS = 20_000
MAX_BYTES = 10 << 20


class SetPrompt(NamedTuple):
    text: str
    source_id: int | None = None  # the history's entry that it is a copy of


def samples_of(saved: PromptSet) -> list[SetPrompt]:
    return [SetPrompt(*row) for row in saved.prompts.values_list("text", "source_id")]


def clean_prompt(text: str, where: str = "The prompt") -> str:
    text = mask(storable(unix_newlines(text))).strip()
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{where} is over {MAX_CHARACTERS:,} characters. Shorten it.")
    return text


def from_file(data: bytes, filename: str) -> list[SetPrompt]:
    """A bad row refuses the file: a set that silently lacked some prompts would skew every
    comparison.
    """
    if len(data) > MAX_BYTES:
        raise InputError(
            f"{filename} is over {MAX_BYTES >> 20} MB. A set holds up to {MAX_PROMPTS} prompts."
        )
    prompts = []
    for row in read_prompts(data, filename):
        if row.prompt is None:
            raise InputError(f"{filename}, line {row.line}: {row.error}")
        prompts.append(SetPrompt(clean_prompt(row.prompt, f"The prompt on line {row.line}")))
    return prompts


def from_history(words: str, task_type: str, count: int) -> list[SetPrompt]:
    """The newest different prompts that match, as their authors wrote them."""
    found: dict[str, int] = {}
    originals = history.search({"q": words, "task_type": task_type}).values_list("pk", "original")
    for pk, original in originals[: count * 20].iterator(chunk_size=100):
        if len(found) < count and len(original) <= MAX_CHARACTERS:
            found.setdefault(clean_prompt(original), pk)
    if not found:
        raise InputError("No prompt in the history matches.")
    return [SetPrompt(*pair) for pair in found.items()]


def save_set(name: str, samples: Iterable[SetPrompt], *, author: User | None) -> PromptSet:
    """Repeats are dropped, since each would count as fresh evidence."""
    different = {text: source_id for text, source_id in samples if text}
    if not different:
        raise InputError("Type some prompts, or choose a file.")
    if len(different) > MAX_PROMPTS:
        raise InputError(
            f"A set holds up to {MAX_PROMPTS} prompts, and this has {len(different):,}. Split it."
        )
    with write_transaction():
        saved = PromptSet.objects.create(name=storable(name), author=author)
        SavedPrompt.objects.bulk_create(
            SavedPrompt(set=saved, text=t, source_id=pk) for t, pk in different.items()
        )
    return saved
