"""Differences between two texts, ready to draw, and the merging of two people's edits."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_CONTEXT_LINES = 3
# Matching is quadratic at worst, so longer changes are marked whole.
_MAX_PAIRS = 2_000_000
_WORD = re.compile(r"[A-Za-z0-9_\u00c0-\u052f]+ ?|\s+|. ?")

Piece = tuple[str, bool]  # text, and whether it differs


class _Stretch(NamedTuple):
    """Where two sequences differ: a slice of the old one, and what stands for it in the new."""

    old: slice
    new: slice


class DiffRow(NamedTuple):
    tag: str  # same, removed, added or gap
    old: int | None
    new: int | None
    pieces: list[Piece]

    @property
    def sign(self) -> str:
        return {"same": "", "removed": "−", "added": "+", "gap": "⋯"}[self.tag]

    @property
    def element(self) -> str:
        """The HTML element around the pieces that differ."""
        return "ins" if self.tag == "added" else "del"


class Diff(NamedTuple):
    rows: list[DiffRow]
    added: int
    removed: int

    def as_lines(self) -> list[str]:
        """For a terminal: only the lines that differ, each after its sign."""
        signs = {"removed": "-", "added": "+"}
        return [
            f"{signs[row.tag]} {''.join(text for text, _ in row.pieces)}".rstrip()
            for row in self.rows
            if row.tag in signs
        ]


def _changes(old: list[str], new: list[str]) -> list[_Stretch]:
    # The common head and tail are cut off first, which leaves little to match after most edits.
    shortest = min(len(old), len(new))
    head = 0
    while head < shortest and old[head] == new[head]:
        head += 1
    tail = 0
    while tail < shortest - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    whole = _Stretch(slice(head, len(old) - tail), slice(head, len(new) - tail))
    old_middle, new_middle = old[whole.old], new[whole.new]
    if len(old_middle) * len(new_middle) > _MAX_PAIRS:
        return [whole]
    matcher = SequenceMatcher(None, old_middle, new_middle, autojunk=len(new_middle) > 500)
    return [
        _Stretch(slice(head + old_start, head + old_end), slice(head + new_start, head + new_end))
        for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes()
        if tag != "equal"
    ]


def word_diff(old: str, new: str) -> tuple[list[Piece], list[Piece]]:
    """Both texts whole, with the words that only one of them has marked."""
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    changes = _changes(old_words, new_words)
    old_pieces = _marked(old_words, [change.old for change in changes])
    new_pieces = _marked(new_words, [change.new for change in changes])
    return old_pieces, new_pieces


def _marked(words: list[str], spans: list[slice]) -> list[Piece]:
    differing = {index for span in spans for index in range(span.start, span.stop)}
    runs = itertools.groupby(range(len(words)), differing.__contains__)
    pieces: list[Piece] = []
    for differs, run in runs:
        text = "".join(words[index] for index in run)
        # A word is matched with the space after it, but the space is not marked.
        spaced = differs and text.strip() and text.endswith(" ")
        pieces += [(text[:-1], True), (" ", False)] if spaced else [(text, differs)]
    return pieces


def line_diff(old: str, new: str) -> Diff:
    old_lines, new_lines = old.split("\n"), new.split("\n")
    rows: list[DiffRow] = []
    done = 0  # how many of the old lines are behind us
    shift = 0  # what to add to an old line's number to get its new one
    for before, after in _changes(old_lines, new_lines):
        rows += _unchanged(old_lines, done, before.start, shift, lead=bool(rows), trail=True)
        rows += _changed(old_lines[before], new_lines[after], before.start, after.start)
        done = before.stop
        shift = after.stop - before.stop
    if rows:
        end = len(old_lines) if old_lines[-1] else len(old_lines) - 1  # a final newline is no line
        rows += _unchanged(old_lines, done, end, shift, lead=True, trail=False)
    added = sum(row.tag == "added" for row in rows)
    removed = sum(row.tag == "removed" for row in rows)
    return Diff(rows, added, removed)


def _unchanged(
    lines: list[str], start: int, end: int, shift: int, *, lead: bool, trail: bool
) -> Iterator[DiffRow]:
    def near(index: int) -> bool:
        after_a_change = lead and index < start + _CONTEXT_LINES
        before_a_change = trail and index >= end - _CONTEXT_LINES
        return after_a_change or before_a_change

    for shown, run in itertools.groupby(range(start, end), near):
        if shown:
            for index in run:
                yield DiffRow("same", index + 1, index + shift + 1, [(lines[index], False)])
        elif lead and trail:
            yield DiffRow("gap", None, None, [])


def _changed(old: list[str], new: list[str], old_start: int, new_start: int) -> list[DiffRow]:
    removed = [[(line, False)] for line in old]
    added = [[(line, False)] for line in new]
    if len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            removed[index], added[index] = word_diff(*pair)
    rows = []
    for number, pieces in enumerate(removed, old_start + 1):
        rows.append(DiffRow("removed", number, None, pieces))
    for number, pieces in enumerate(added, new_start + 1):
        rows.append(DiffRow("added", None, number, pieces))
    return rows


def takes_back(ancestor: str, mine: str, theirs: str) -> bool:
    """Whether `mine` lacks a line that `theirs` added to `ancestor`, or has one that it removed."""
    old, my, their = (Counter(text.split("\n")) for text in (ancestor, mine, theirs))
    return bool((their - old) & (their - my) or (old - their) & (my - their))


def merge(ancestor: str, mine: str, theirs: str) -> str | None:
    """Both people's edits to `ancestor`, or None when they changed the same lines differently."""
    lines = ancestor.split("\n")
    edits = {
        (change.old.start, change.old.stop, tuple(side[change.new]))
        for side in (mine.split("\n"), theirs.split("\n"))
        for change in _changes(lines, side)
    }
    merged: list[str] = []
    done, last_start = 0, -1
    for start, end, replacement in sorted(edits):
        if start < done or start == last_start:
            return None
        merged += [*lines[done:start], *replacement]
        done, last_start = end, start
    return "\n".join([*merged, *lines[done:]])
