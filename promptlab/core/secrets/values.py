"""What a value looks like: a stand-in, code, words, or something that nobody would say."""

import enum
import functools
import re

MASK = "[masked]"
Span = tuple[int, int]

_STAND_IN = r"""(?x)
    \[\[ | \[[A-Za-z _]+\]*$ | <[^<>]*>$ | <[A-Za-z_-]+$
  | \\?\$[{(] | \\?\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*|\d)(?:$|[:/.\[]|->)
  | [#%]?\{(?:\{|%|$|["']|[\w.\[\]'"()!: ]*\}) | <%|%(?:\(|[sdrvq]$|\w+%$)
  | [\w-]*\$?\{(?:[A-Za-z_][\w.()]{2,})?\}$ | (?:[A-Z]+_)*(?:TOKEN|PASSWORD|KEY|SECRET)$
  | \W*$ | .{0,12}(?:\*{3}|\.{3}|…|•{3}|[xX]{5})
  | (?i:x+$|your[\W_]|.*[_-]here$|redacted$|placeholder$)
  | (?i:none|null|nil|true|false|undefined|yes|no|on|off)$
  | (?:[~.]*/[a-z_.]+(?:/[\w.@-]*)*|[A-Z]:\\.*)$ | [a-z][a-z+]*:// | arn:
"""
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_LONGEST_WORD = 15

# What is said of a credential or declares its type, and so stands where its value could.
_ORDINARY = """
    a an the this that these those it its is are was be not and or but if to for of in on at by as
    with from when where which what how you your we our my i must should can cannot will may do
    does has have too use see set get new old same any all only also here then else via per one
    required optional missing invalid incorrect wrong expired empty unset unknown hidden changed
    reset ok valid failed passed error denied enabled disabled provided given found needed default
    enter please sorry permission include omit inherit write read auto basic bearer
    flag option argument parameter value name text str string bytes int integer number bool boolean
    object dict list map char varchar await async lambda function yield return self
"""
ORDINARY_WORDS = frozenset(_ORDINARY.split())


class Look(enum.IntEnum):
    WORDS = 0  # swordfish, user.name, nextPage
    ODD = 1  # hunter2, p@ssword
    RANDOM = 2  # 9f8e7d6c5b4a, which is also how hashes and ids look
    GENERATED = 3  # long, and of both cases, as hashes and ids seldom are


@functools.cache
def compiled(pattern: str) -> re.Pattern[str]:
    """On first need, which a hook may never have."""
    return re.compile(pattern, re.ASCII)


def is_stand_in(value: str) -> bool:
    """A reference to a secret, the place where one is kept, or a blank to fill in."""
    return value == MASK or re.match(_STAND_IN, value) is not None


def words_of(name: str) -> list[str]:
    return [piece.lower() for piece in re.findall(_PIECE, name)]


def look_of(value: str) -> Look:
    runs = [run for run in re.findall(r"[A-Za-z0-9]{8,}", value) if _is_random(run)]
    if runs:
        has_both_cases = any(run not in (run.lower(), run.upper()) for run in runs)
        return Look.GENERATED if has_both_cases and len(value) >= 20 else Look.RANDOM
    is_odd = re.search(r"[A-Za-z]\d|\d[A-Za-z]|\w[!@#$%^&*+]+\w|\d{6}|[a-z][_-]\d\d", value)
    return Look.ODD if is_odd and len(value) >= 6 and " " not in value else Look.WORDS


def _is_random(run: str) -> bool:
    """Random characters fall into very short pieces, or into one that is too long for a word."""
    pieces = re.findall(_PIECE, run)
    if any(len(piece) > _LONGEST_WORD and piece.isalpha() for piece in pieces):
        return True
    switches = len(re.findall(r"\d[A-Za-z]", run))
    is_choppy = len(pieces) >= 4 and len(run) < 3 * len(pieces)
    return is_choppy or switches >= 2 or (len(run) >= 12 and re.search(r"\D\d{4}", run) is not None)
