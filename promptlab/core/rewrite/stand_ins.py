"""Placeholders for a prompt's secrets, so that neither the model nor the cache is given them."""

import itertools
import re
from typing import Any

from promptlab.core.secrets import MASK, mask, secret_spans, secrets_in

_STAND_IN = re.compile(r"\{\{SECRET_\d+\}\}")


class StandIns:
    """One for each run. The shield and the checks guard a stand-in as they do any placeholder."""

    def __init__(self, *texts: str) -> None:
        self._known = secrets_in(*texts)
        self._names: dict[str, str] = {}
        taken = set(_STAND_IN.findall("\n".join(texts)))
        numbered = (f"{{{{SECRET_{number}}}}}" for number in itertools.count(1))
        self._unused = (name for name in numbered if name not in taken)

    def hide(self, text: str) -> str:
        pieces, done = [], 0
        for start, end in secret_spans(text, self._known):
            secret = text[start:end]
            if secret not in self._names:
                self._names[secret] = next(self._unused)
            pieces += [text[done:start], self._names[secret]]
            done = end
        return "".join([*pieces, text[done:]])

    def mask(self, context: str) -> str:
        """For what the model only reads, and so need not give back."""
        return mask(context, self._known)

    def masked(self, value: Any) -> Any:
        """Text or JSON that outlasts the run, where a stand-in would mean another secret."""
        if isinstance(value, dict):
            return {key: self.masked(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.masked, value))
        for name in self._names.values() if isinstance(value, str) else ():
            value = value.replace(name, MASK)
        return value

    def reveal(self, text: str) -> str:
        secrets = {name: secret for secret, name in self._names.items()}
        return _STAND_IN.sub(lambda found: secrets.get(found[0], found[0]), text)
