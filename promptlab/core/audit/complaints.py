"""Whether a user's message complains of the reply before it."""

from promptlab.core.rules import RuleSet
from promptlab.core.text.chinese import simplified

_RULES = RuleSet("audit/complaints")
_OPENING = 200  # a complaint comes first; further on, the same words describe new work


def complains(message: str) -> bool:
    opening = simplified(message.lstrip()[:_OPENING]).replace("’", "'").partition("\n")[0]
    # In lower case, since a rule that ignores case has no literals to rule a text out by.
    opening = _RULES["what-if"].sub(" ", opening.lower())
    return (
        _RULES.finds("rejects", opening)
        or _RULES.finds("persists", opening)
        or _RULES.finds("blames", opening)
    )
