"""The workbench's form, and the result that it stands for."""

import copy
import dataclasses
import functools
from dataclasses import dataclass
from typing import Any

from django.http import QueryDict

from promptlab.accounts.models import User
from promptlab.common.transactions import write_transaction
from promptlab.core.secrets import as_typed
from promptlab.core.text import storable, unix_newlines
from promptlab.prompts import refinement
from promptlab.prompts.enhancements import EnhanceOptions, fill, preview, save
from promptlab.prompts.models import Prompt

ANSWER_PREFIX = "answer:"


@dataclass(frozen=True)
class WorkbenchInput:
    text: str = ""
    options: EnhanceOptions = dataclasses.field(default_factory=EnhanceOptions)
    # The entry that the text came from, for as long as it holds that entry's request.
    source: Prompt | None = None

    @classmethod
    def from_form(cls, form: QueryDict, user: User) -> "WorkbenchInput":
        text, key = storable(unix_newlines(form.get("prompt", ""))), form.get("entry", "")
        enhancements = Prompt.objects.filter(author=user, series="")
        source = enhancements.filter(pk=key).first() if key.isdecimal() and len(key) < 19 else None
        holds_its_request = source and as_typed(source.original, text) is not None
        draft = cls(text, source=source if holds_its_request else None)
        answers = {
            name.removeprefix(ANSWER_PREFIX): unix_newlines(str(form[name]))
            for name in form
            if name.startswith(ANSWER_PREFIX)
        }
        # A toggle takes an addition out, or puts it back.
        without = set(form.getlist("without")) ^ set(form.getlist("toggle"))
        # Removing an addition from a prompt that was enhanced on request must not drop the others.
        stays_forced = draft.entry is not None and not draft.entry.details["skipped"]
        options = EnhanceOptions(
            task_type=form.get("task_type", ""),
            force=form.get("action") == "force" or stays_forced,
            answers={question: answer for question, answer in answers.items() if answer.strip()},
            without=tuple(without) if draft.entry else (),
            project=form.get("project", ""),
        )
        return dataclasses.replace(draft, options=options)

    @functools.cached_property
    def entry(self) -> Prompt | None:
        """The source, while the text is still exactly what enhancing it gave."""
        is_unedited = self.source and as_typed(self.source.enhanced, self.text) == self.text
        return self.source if is_unedited else None

    @property
    def original(self) -> str:
        return self._request if self.entry else self.text

    @property
    def _request(self) -> str:
        """The source's original, with the secrets that only the draft still holds."""
        return (self.source and as_typed(self.source.original, self.text)) or self.text

    def enhanced(self, user: User) -> "WorkbenchInput":
        """New additions, type or answers update the entry, and its rounds are made again on top.

        An edited draft becomes a new entry, and so does a change to an accepted one.
        """
        old, result = self.entry, preview(self.original, self.options)
        is_changed = old is None or self.text != result["enhanced"]
        if old is None or (is_changed and old.status == "accepted"):
            old, entry = None, Prompt(author=user, source="workbench")
        else:
            entry = copy.copy(old)
        fill(entry, result).forced_type = bool(self.options.task_type)
        if self.source and is_changed:
            refinement.carry_rounds(self.source, entry)
        with write_transaction():
            if old:
                refinement.check_unchanged(entry, (old.enhanced, old.refinement))
            save(entry)
        return WorkbenchInput(result["enhanced"], self.options, entry)

    def undone(self) -> "WorkbenchInput":
        return WorkbenchInput(
            self._request, dataclasses.replace(self.options, force=False, without=())
        )

    def result(self) -> dict[str, Any]:
        """What is stored, or else what Enhance would give."""
        if self.entry is None:
            return preview(self.text, self.options)
        return self.entry.result | {"original": self.original, "enhanced": self.text}

    def on_request(self, result: dict[str, Any]) -> list[dict[str, Any]]:
        """What "Add it anyway" would add to a result that is good enough."""
        if result["skipped"] != "good_enough":
            return []
        forced = preview(self.original, dataclasses.replace(self.options, force=True))
        had = {addition["id"] for addition in (*result["additions"], *result.get("removed", ()))}
        return [addition for addition in forced["additions"] if addition["id"] not in had]

    def questions(self, result: dict[str, Any]) -> list[str]:
        """An answer stays in view when its question no longer comes up, as with another type."""
        answered = [asked for asked in self.options.answers if f"\n- {asked}" not in self.original]
        return list(dict.fromkeys([*result.get("questions", ()), *answered]))
