"""Masking: ways to write a secret, and text that only looks as if it held one."""

from collections.abc import Iterator
from pathlib import Path

from evals.scores import Eval, Mark, Score, share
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


def _mark(form: str, value: str) -> Mark:
    masked = mask(form.replace("«»", value))
    return Mark(masked == form.replace("«»", MASK), repr(masked))


EVAL = Eval(measure)
