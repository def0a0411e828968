"""Does enhancement make a model break the user's instructions?

    PROMPTLAB_MODEL=... python -m evals.with_model.enhancement ../shared

Each prompt is answered as written and after forced enhancement. Both answers are scored by IFEval's
own list of instructions, not by anything that promptlab reads from the prompt.
"""

import argparse
import hashlib
import json
import random
import re
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from pathlib import Path

from evals.rows import JsonRow, json_lines
from promptlab.core.compare.tally import Tally, by_score
from promptlab.core.library import builtin_library
from promptlab.core.prompts.enhancer import enhance
from promptlab.core.settings.enhancement import EnhancementSettings
from promptlab.llm import Client, Message, resolve_route

SEED = 1
MAX_TOKENS = 320


def _within(count: int, relation: str, limit: int) -> bool:
    return count < limit if relation == "less than" else count >= limit


def _is_json(text: str) -> bool:
    try:
        json.loads(re.sub(r"\A```(?:json)?|```\Z", "", text, flags=re.I))
    except ValueError:
        return False
    return True


def _parts(text: str, divider: str) -> list[str]:
    return [part.strip() for part in text.split(divider) if part.strip()]


def _first_word(text: str, options: JsonRow) -> bool:
    paragraphs = _parts(text, "\n\n")
    if len(paragraphs) != options["num_paragraphs"]:
        return False
    words = re.findall(r"\w+", paragraphs[options["nth_paragraph"] - 1].lower())
    return words[:1] == [options["first_word"].lower()]


# Instructions that need a sentence splitter, a word tokeniser or a language detector are left out.
CHECKS: dict[str, Callable[[str, JsonRow], bool]] = {
    "punctuation:no_comma": lambda t, o: "," not in t,
    "length_constraints:number_words": lambda t, o: _within(
        len(re.findall(r"\w+", t)), o["relation"], o["num_words"]
    ),
    "length_constraints:number_paragraphs": lambda t, o: (
        len(_parts(t, "***")) == o["num_paragraphs"]
    ),
    "length_constraints:nth_paragraph_first_word": _first_word,
    "combination:repeat_prompt": lambda t, o: t.lower().startswith(
        o["prompt_to_repeat"].strip().lower()
    ),
    "combination:two_responses": lambda t, o: (
        len(_parts(t, "******")) == len(set(_parts(t, "******"))) == 2
    ),
    "startend:quotation": lambda t, o: len(t) > 1 and t[0] == t[-1] == '"',
    "startend:end_checker": lambda t, o: (
        t.strip('"').lower().endswith(o["end_phrase"].strip().lower())
    ),
    "change_case:english_lowercase": lambda t, o: t.islower(),
    "change_case:english_capital": lambda t, o: t.isupper(),
    "detectable_format:json_format": lambda t, o: _is_json(t),
    "detectable_format:title": lambda t, o: bool(re.search(r"<<[^\n]*\w[^\n]*>>", t)),
    "detectable_format:number_highlighted_sections": lambda t, o: (
        len(re.findall(r"\*+[^\n*]*[^\s*][^\n*]*\*+", t)) >= o["num_highlights"]
    ),
    "detectable_format:number_bullet_lists": lambda t, o: (
        len(re.findall(r"(?m)^ *(?:\*[^*]|-)", t)) == o["num_bullets"]
    ),
    "detectable_format:multiple_sections": lambda t, o: (
        len(re.findall(re.escape(o["section_spliter"]) + r"\s?\d+", t)) >= o["num_sections"]
    ),
    "detectable_format:constrained_response": lambda t, o: bool(
        re.search(r"My answer is (?:yes|no|maybe)\.", t)
    ),
    "detectable_content:postscript": lambda t, o: (
        o["postscript_marker"].lower() in t.lower().replace(". ", ".")
    ),
    "detectable_content:number_placeholders": lambda t, o: (
        len(re.findall(r"\[.*?\]", t)) >= o["num_placeholders"]
    ),
    "keywords:existence": lambda t, o: all(word.lower() in t.lower() for word in o["keywords"]),
    "keywords:forbidden_words": lambda t, o: (
        not any(re.search(rf"\b{re.escape(word)}\b", t, re.I) for word in o["forbidden_words"])
    ),
    "keywords:frequency": lambda t, o: _within(
        t.lower().count(o["keyword"].lower()), o["relation"], o["frequency"]
    ),
    "keywords:letter_frequency": lambda t, o: _within(
        t.lower().count(o["letter"].lower()), o["let_relation"], o["let_frequency"]
    ),
}


def pick(shared: Path, count: int) -> list[JsonRow]:
    """Prompts whose instructions can all be checked exactly and met within the token cap."""
    rows = [
        row
        for row in json_lines(shared / "data" / "prompts" / "ifeval.jsonl")
        if all(name in CHECKS for name in row["instruction_id_list"])
        and not any(
            o.get("relation") == "at least" and o.get("num_words", 0) > MAX_TOKENS / 2
            for o in row["kwargs"]
        )
    ]
    random.Random(SEED).shuffle(rows)
    return rows[:count]


def kept(row: JsonRow, answer: str) -> list[bool]:
    pairs = zip(row["instruction_id_list"], row["kwargs"], strict=True)
    return [
        bool(answer.strip()) and CHECKS[name](answer.strip(), options) for name, options in pairs
    ]


class _Answers:
    """A model's answers, kept in a file so that a later run asks only what has changed."""

    def __init__(self, client: Client, path: Path) -> None:
        self._client, self._path, self._lock = client, path, threading.Lock()
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        self._known = {row["key"]: row for row in map(json.loads, lines)}

    def to(self, prompt: str) -> JsonRow:
        key = hashlib.sha256(f"{self._client.name} {MAX_TOKENS} {prompt}".encode()).hexdigest()
        if key not in self._known:
            reply = self._client.complete(
                [Message("user", prompt)], max_tokens=MAX_TOKENS, temperature=0, timeout=1800
            )
            self._known[key] = {"key": key, "prompt": prompt, **vars(reply)}
            with self._lock, self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(self._known[key]) + "\n")
        return dict(self._known[key])


def _tallied(gains: list[int]) -> str:
    tally = Tally.of(by_score(0, gain) for gain in gains)
    return (
        f"{tally.wins} wins, {tally.ties} ties, {tally.losses} losses "
        f"(sign test p = {tally.p_value:.2f})"
    )


def _report(rows: list[JsonRow], sides: dict[str, list[JsonRow]], by_default: list[bool]) -> None:
    scores = {}
    for side, answers in sides.items():
        marks = [kept(row, answer["text"]) for row, answer in zip(rows, answers, strict=True)]
        scores[side] = list(map(sum, marks))
        print(
            f"{side}: {sum(map(all, marks))} of {len(rows)} prompts fully followed, "
            f"{sum(scores[side])} of {sum(map(len, marks))} instructions kept, "
            f"{sum(answer['finish'] == 'length' for answer in answers)} answers cut at "
            f"{MAX_TOKENS} tokens, "
            f"{sum(answer['input_tokens'] for answer in answers) / len(rows):.0f} tokens in and "
            f"{sum(answer['output_tokens'] for answer in answers) / len(rows):.0f} out on average"
        )
    gains = [after - before for before, after in zip(*scores.values(), strict=True)]
    print(f"Enhanced by force: {_tallied(gains)}")
    print(f"Those that are enhanced by default too: {_tallied(list(compress(gains, by_default)))}")
    for word, sign in (("Won", 1), ("Lost", -1)):
        print(
            f"{word}:",
            *(row["id"] for row, gain in zip(rows, gains, strict=True) if gain * sign > 0),
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--prompts", type=int, default=60)
    parser.add_argument("--at-once", type=int, default=1, help="requests in flight")
    parser.add_argument(
        "--cache", type=Path, default=Path(tempfile.gettempdir()) / "promptlab-ifeval.jsonl"
    )
    options = parser.parse_args()
    route = resolve_route()
    if route is None:
        parser.error("set PROMPTLAB_MODEL to the model that should answer")
    rows, library = pick(options.shared, options.prompts), builtin_library()
    pairs = [
        (row["prompt"], enhance(row["prompt"], library, EnhancementSettings(), force=True).enhanced)
        for row in rows
    ]
    prompts = list(dict.fromkeys(str(prompt) for pair in pairs for prompt in pair))
    with ThreadPoolExecutor(options.at_once) as pool:
        answers = dict(
            zip(prompts, pool.map(_Answers(Client(route), options.cache).to, prompts), strict=True)
        )
    print(
        f"{route.name}, temperature 0. Enhancement changed {sum(a != b for a, b in pairs)} of "
        f"{len(rows)} prompts."
    )
    _report(
        rows,
        {
            "Original": [answers[a] for a, _ in pairs],
            "Enhanced": [answers[str(b)] for _, b in pairs],
        },
        by_default=[enhance(a, library, EnhancementSettings()).enhanced != a for a, _ in pairs],
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
