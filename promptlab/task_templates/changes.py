"""The one way in which a template changes.

An action is first worked out as a `Change`, which says what it would replace. `apply` refuses one
that was chosen on an outdated page, or that has a side effect to which its actor has not agreed.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from promptlab.accounts.models import User
from promptlab.common.errors import Refused
from promptlab.core.digests import digest
from promptlab.core.library import declared_version
from promptlab.task_templates.diffs import Diff, line_diff, takes_back
from promptlab.task_templates.models import Version
from promptlab.task_templates.state import TemplateState
from promptlab.task_templates.store import add_version, set_versions


class Seen(NamedTuple):
    """What a person knew when they chose an action."""

    stamp: str = ""  # of the state that their page showed
    agreed: str = ""  # the key of the change that they were shown, and confirmed


@dataclass(frozen=True)
class Change:
    """`live` and `draft` are as they will be afterwards. A new one is an unsaved version."""

    state: TemplateState
    author: User | None
    live: Version | None
    draft: Version | None
    warnings: tuple[str, ...] = ()  # those that only the action knows of
    concludes_trial: bool = False  # ending the trial is the action's purpose

    @property
    def changes_live(self) -> bool:
        return self.live != self.state.live

    @cached_property
    def side_effects(self) -> list[str]:
        effects = list(self.warnings)
        trial = self.state.trial
        if trial and (self.changes_live or not self.draft) and not self.concludes_trial:
            effects.append(
                f"It ends the trial of version {trial.version.number}, which cannot be resumed."
            )
        if self.changes_live:
            effects += [effect for forecast in _forecasts for effect in forecast(self)]
        return effects

    @property
    def diff(self) -> Diff:
        """Of the live text or, if that stays, of what the editor opens."""
        before, after = self.state.live, self.live
        if not self.changes_live:
            before, after = self.state.draft or before, self.draft or after
        return line_diff(before.text if before else "", after.text if after else "")

    @property
    def key(self) -> str:
        texts = [version.text if version else None for version in (self.live, self.draft)]
        return digest(self.state.stamp, texts, self.side_effects)


class Unconfirmed(Refused):
    """Nothing has changed. Show `change`, and try again with its key as `Seen.agreed`."""

    def __init__(self, change: Change, *, stale: bool) -> None:
        reasons = ["The template changed after you opened the page."] if stale else []
        super().__init__(409, " ".join(reasons + change.side_effects))
        self.change = change
        self.stale = stale


_forecasts: list[Callable[[Change], Iterable[str]]] = []


def forecast_with(forecast: Callable[[Change], Iterable[str]]) -> None:
    """Let another app say, a sentence each, what a new live version would do to its rows."""
    _forecasts.append(forecast)


def version_for(
    state: TemplateState, text: str, author: User | None, note: str, made_on: Version | None
) -> Version:
    """The live version or the draft if it has this text, and else an unsaved one."""
    for known in (state.live, state.draft):
        if known and known.text == text:
            return known
    return Version(text=text, author=author, note=note, made_on=made_on)


def publishing(
    state: TemplateState,
    version: Version,
    author: User | None,
    warnings: Iterable[str] = (),
    *,
    uses_up_draft: bool = False,
    concludes_trial: bool = False,
) -> Change:
    """The draft stays, unless it is what goes live."""
    draft = state.draft
    if uses_up_draft or (draft and draft.text == version.text):
        draft = None
    return Change(state, author, version, draft, tuple(warnings), concludes_trial)


def drafting(
    state: TemplateState, version: Version | None, author: User | None, warnings: Iterable[str] = ()
) -> Change:
    """None, or the live version, leaves no draft."""
    if version == state.live:
        version = None
    # Giving up later edits to a draft is no reason to lose its trial.
    if version is None and state.trial and state.trial.version != state.draft:
        version = state.trial.version
    return Change(state, author, state.live, version, tuple(warnings))


def apply(change: Change, seen: Seen | None) -> None:
    """Call it in the `changing` block that read the state. `seen` is None for a program."""
    if seen is not None and seen.agreed != change.key:
        stale = seen.stamp not in ("", change.state.stamp)
        if stale or change.side_effects:
            raise Unconfirmed(change, stale=stale)
    stored = change.state.stored
    if stored.pk is None:
        stored.save()
    for version in (change.live, change.draft):
        if version and version.pk is None:
            add_version(stored, _on_latest(version, change), declared_version(version.text))
    set_versions(stored, change.live, change.draft, change.author)


def _on_latest(version: Version, change: Change) -> Version:
    """A text that holds all that went live since it was begun is as good as made on that."""
    live = change.state.live if version is change.live else change.live
    earlier = version.made_on
    if not (earlier and live and takes_back(earlier.text, version.text, live.text)):
        version.made_on = live
    return version
