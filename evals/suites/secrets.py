"""Masking: ways to write a secret, and text that only looks as if it held one."""

import json
from collections.abc import Iterator
from pathlib import Path

from evals.scores import Eval, Mark, Score, Tuned, share, without_misses
from promptlab.core.secrets import MASK, mask

# All made up. A plain word is the hardest, since only its place tells it from prose or code.
VALUES = {
    "generated": ("Zq8vN2xLp0Rt7YwKd3Hs", "9f8e7d6c5b4a39281706f5e4d3c2b1a0", "qWxZrTbNmKpL"),
    "chosen": ("hunter42", "Summer2026", "correcthorsebattery"),
    "plain word": ("swordfish",),
}
_FLOORS = {"generated": 0.98, "chosen": 0.97, "plain word": 0.8}


def rows_of(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines[2:] if line]  # after the file's heading


def measure(folder: Path) -> Iterator[Score]:
    forms = rows_of(folder / "forms.txt")
    for kind, values in VALUES.items():
        marks = (_mark(form, value) for form in forms for value in values)
        yield share(f"masked, {kind}", marks, floor=_FLOORS[kind], tuned="yes")
    kept = (Mark(mask(row) == row, repr(mask(row))) for row in rows_of(folder / "ordinary.txt"))
    yield share("ordinary text kept", kept, floor=0.96, tuned="yes")
    yield from _passages(folder / "tuned", "yes", masked=0.95, kept=0.97)
    yield from without_misses(_passages(folder / "held_out", "no", masked=0.95, kept=0.96))


def _passages(folder: Path, tuned: Tuned, *, masked: float, kept: float) -> Iterator[Score]:
    """Whole settings, commands and messages. `masked` and `kept` are the floors."""
    secrets, ordinary = [], []
    for line in (folder / "passages.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        result = mask(row["text"])
        secrets += [Mark(secret not in result, repr(result)) for secret in row["secrets"]]
        if not row["secrets"]:
            ordinary.append(Mark(result == row["text"], repr(result)))
    yield share(f"{folder.name}: secrets masked", secrets, floor=masked, tuned=tuned)
    yield share(f"{folder.name}: ordinary text kept", ordinary, floor=kept, tuned=tuned)


def _mark(form: str, value: str) -> Mark:
    masked = mask(form.replace("«»", value))
    return Mark(masked == form.replace("«»", MASK), repr(masked))


EVAL = Eval(measure)
