"""Work that the user called off. To say that it is not done is no give-up."""

import re
from typing import NamedTuple

from promptlab.core.audit.cues import Act, acts_of
from promptlab.core.audit.request import terms
from promptlab.core.audit.stops import ReplyReading, Stop
from promptlab.core.rules import RuleSet
from promptlab.core.text.chinese import simplified

_RULES = RuleSet("audit/called_off")
_LATER_MESSAGES = 5
_TYPED = 400  # characters; a longer paragraph is a specification, or was pasted
_SAME_WORK = 0.7  # of its terms; "drop the orders table" is not "migrate the orders table"
# "I could not" tells of a failed try, whatever the user said since.
_LEAVES_UNDONE = acts_of("referral") | {Act.UNDONE, Act.PARTIAL, Act.ABANDON, Act.DECLINE}
_FILLER = terms("alone tomorrow later today everything rest thanks okay wait hold actually sorry")

_ASIDES = {"ok", "okay", "no", "oh", "wait", "hold", "on", "actually", "please", "thanks", "sorry"}
_ASIDES |= {"tomorrow", "later", "today", "for", "now", "and", "then", "stop"}


class _CallOff(NamedTuple):
    everything: bool = False
    works: tuple[set[str], ...] = ()  # the terms of each thing that it names

    def covers(self, stop: Stop) -> bool:
        if stop.act not in _LEAVES_UNDONE:
            return False
        said = terms(stop.clause.sentence.lower())
        return self.everything or any(_is_within(work, said) for work in self.works)


def without_called_off(prompt: str, reading: ReplyReading) -> ReplyReading:
    """A message that is typed during a turn is a later paragraph of its prompt."""
    opening, *later = simplified(prompt[-_LATER_MESSAGES * _TYPED :].lower()).split("\n\n")
    # "Leave the group" may be the work itself, unless it follows a request or a change of mind.
    call_offs = [_call_off(opening, is_later=False)] if len(prompt) <= _TYPED else []
    for message in later:
        # Whatever follows "stop" may set the work going again.
        call_offs = [one._replace(everything=False) for one in call_offs]
        if len(message) <= _TYPED:
            call_offs.append(_call_off(message, is_later=True))
    stops = [stop for stop in reading.stops if not any(one.covers(stop) for one in call_offs)]
    return reading._replace(stops=tuple(stops))


def _call_off(message: str, *, is_later: bool) -> _CallOff:
    message = message.strip().replace("’", "'")
    stops_all = _RULES.finds("calls-all-off", message)
    if not (stops_all or is_later or _RULES.finds("changes-its-mind", message)):
        return _CallOff()
    found = _RULES["calls-work-off"].finditer(message)
    works = [terms(match.found[1]) - _FILLER for match in found]
    named = tuple(filter(None, works))
    rest = _RULES["calls-work-off"].sub(" ", _RULES["calls-all-off"].sub(".", message))
    rest = _RULES["gives-a-reason"].sub(" ", rest)
    # Small words count here: "never mind, go on" has no term of its own.
    says_more = bool(set(re.findall(r"\w+", rest)) - _ASIDES)
    # "I will do it myself" means what the message names, if it names anything.
    means_all = stops_all or (bool(works) and not named)
    # "Stop. Use the other table" sets new work, which may yet be given up.
    return _CallOff(means_all and not says_more, named)


def _is_within(work: set[str], said: set[str]) -> bool:
    return len(work & said) / len(work) > _SAME_WORK
