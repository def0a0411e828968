"""Text that YAML takes for a comment, as in `- Link the fix to ticket #123`.

This is no part of validation, so a text that is already stored reads as it always has.
"""

import re
from typing import NamedTuple

import yaml

from promptlab.core.schemas.problems import Problem
from promptlab.core.text import shorten

_COMMENT = re.compile(r"([ \t]+|[ \t]*\n +)(#.*)")
# A name, a flag or a number. Nobody means a # after one as part of it.
_SETTING = re.compile(r"[a-z0-9_.+-]*")


class CommentsInText(NamedTuple):
    cuts: list[Problem]  # the # is joined to a word, as no comment's is
    doubts: list[Problem]  # it may go on a sentence that has not ended


def comments_in_text(text: str) -> CommentsInText:
    """`text` is valid YAML with LF line endings."""
    found = CommentsInText([], [])
    for event in yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if not isinstance(event, yaml.ScalarEvent) or event.style or not event.end_mark:
            continue
        comment = _COMMENT.match(text, event.end_mark.index)
        if not comment:
            continue
        is_reference = comment[2][1:2].isdigit()
        is_set_apart = len(comment[1]) > 1
        if is_set_apart and not is_reference:
            continue
        if not event.value or (_SETTING.fullmatch(event.value) and not is_reference):
            continue
        problem = Problem(
            text.count("\n", 0, comment.start(2)) + 1,
            "",
            f"YAML reads '{shorten(comment[2], 40)}' as a comment, and leaves it out. Put the "
            f"whole text in quotes, or two spaces before a comment.",
        )
        if comment[2][1:2].strip() and not is_set_apart:
            found.cuts.append(problem)
        elif not event.value.endswith((".", "?", "!", "。")):
            found.doubts.append(problem)
    return found
