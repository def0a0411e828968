"""Which language a text is in, as far as its script and its commonest words tell."""

import functools
import re
from collections import Counter
from typing import Literal

from promptlab.core.text.chinese import count_ideographs

# The languages that promptlab's own wording comes in.
Language = Literal["en", "zh"]

_KANA = "[\u3041-\u30fa]"
_SCRIPTS = {
    "Korean": "[\uac00-\ud7af]",
    "Russian": "[\u0400-\u04ff]",
    "Arabic": "[\u0600-\u06ff]",
    "Hindi": "[\u0900-\u097f]",
    "Thai": "[\u0e00-\u0e7f]",
    "Greek": "[\u0370-\u03ff]",
    "Hebrew": "[\u0590-\u05ff]",
}
_COMMON = {
    "English": "the and of to is for with that you this it in my what how are be",
    "Spanish": "el los las una del que por para con y es un sobre más sin escribe cómo eres",
    "French": "le les une des du et est pour avec dans un sur pas vous sans écris que tu",
    "German": "der das und ist ein eine einen für mit nicht über zu den ohne schreibe du sie",
    "Portuguese": "os uma um do da que para com não em é sobre sem escreva você",
    "Italian": "il gli una un di che per con non è sul della senza scrivi sei",
}
COMMON_WORDS = {name: frozenset(words.split()) for name, words in _COMMON.items()}

# A request may be five words long, so telling English from the rest takes more words than naming
# a language does. The foreign ones are neither English nor usual in code.
_MORE_ENGLISH = """
    these from which why when where who can could would should your its have has not please write
    fix make add give create explain summarize summarise review refactor compare translate find
    tell help list show about into using there does if on at by
"""
_MORE_FOREIGN = """
    la unos como este esta esto mi de en al arregla ce cette mon ma mes je moi qui pourquoi corrige
    dem ich bitte wie diesen diese dieses mir meinen von auf dos meu minha esse essa isso voce
    corrija lo questo questa sono het een van voor niet deze mijn schrijf och att som det ett jag
    og ikke jest nie ten na dla czy jak napisz bir bu ve ile yaz yang dan untuk dengan ini itu saya
    tolong tentang buat apa hai kya mujhe karo
"""
_ALSO_IN_ENGLISH = "in do os per non sin sans pas"
_LOAN_WORDS = "résumé résumés café cafés naïve cliché clichés pokémon fiancé fiancée"
_ENGLISH = COMMON_WORDS["English"].union(_MORE_ENGLISH.split())
_FOREIGN = frozenset(_MORE_FOREIGN.split()).union(*COMMON_WORDS.values()) - _ENGLISH
_UNTELLING = frozenset(f"{_ALSO_IN_ENGLISH} {_LOAN_WORDS}".split())
_PROSE_WORD = r"(?<![\w./\\`-])[^\W\d_]+(?![\w/\\(`]|\.\w)"
_UNSPACED = "[\u0900-\u0eff\u3041-\u30fa\uac00-\ud7af]"  # Indic scripts, Thai, kana and hangul
_CLAUSE_END = r"[:：\n。]|[.?!]\s"
_SAMPLE = 600  # characters

UNKNOWN = "und"  # ISO 639's code for a language that could not be named
_CODES = {
    "Chinese": "zh",
    "Japanese": "ja",
    "Korean": "ko",
    "Russian": "ru",
    "Arabic": "ar",
    "Hindi": "hi",
    "Thai": "th",
    "Greek": "el",
    "Hebrew": "he",
}
_LAST_LATIN_LETTER = "\u024f"
_AROUND_A_WORD = ".,;:!?¿¡()*«»…"
_ALWAYS_CAPITAL = ("I", "Sie")
_ENGLISH_SENTENCE = 6  # common words; what else the text holds is then presented in English
_SHORTEST_SENTENCE = 3  # words in lower case
_FEWEST_SIGNS = 2  # one foreign word may be a name, as in "de Gaulle"


def has_kana(text: str) -> bool:
    return not text.isascii() and re.search(_KANA, text) is not None


def language(text: str) -> Language:
    """Which of promptlab's own languages suits `text`.

    Chinese when at least 30% of the non-space characters are ideographs and there is no kana.
    """
    ideographs = count_ideographs(text)
    if not ideographs or has_kana(text):
        return "en"
    characters = sum(map(len, text.split()))
    return "zh" if ideographs * 10 >= characters * 3 else "en"


def languages_of(prose: str) -> tuple[str, ...]:
    """The English name of the main language, then of another that a fair part is written in.

    Empty when there are no words. Take code out first: it would count as English.
    """
    prose = prose.lower()
    words = re.findall(r"[a-zà-ÿ]{2,}|\b[yèé]\b", prose)
    sizes = _script_sizes(prose) | {_latin_language(words): len(words)}
    ranked = sorted((name for name in sizes if sizes[name]), key=sizes.__getitem__, reverse=True)
    if len(ranked) > 1 and _is_fair_part(ranked[1], sizes, words):
        return (ranked[0], ranked[1])
    return tuple(ranked[:1])


def request_language(request: str) -> Literal["en", "zh", "other"]:
    """For a request that is not plainly Chinese, however short. Its first clause counts most."""
    sample = request.lstrip()[:_SAMPLE].lower()
    opening = re.split(_CLAUSE_END, sample, maxsplit=1)[0]
    # A Chinese order followed by code has more Latin letters than ideographs, but no English.
    if language(opening) == "zh" and not has_kana(sample) and _foreign_lead(sample) >= 0:
        return "zh"
    lead = _foreign_lead(opening) or _foreign_lead(sample)
    return "other" if lead > 0 else "en"


def language_code(prose: str) -> str | None:
    """The ISO 639-1 code of the main language, or UNKNOWN. Take code and quotations out first.

    None when nothing shows a language, as in a number, a name or a list of terms.
    """
    sample = prose[:_SAMPLE].replace("’", "'")
    written = [word.strip(_AROUND_A_WORD) for word in sample.replace("'", " ").split()]
    votes = _votes(written)
    english = votes.pop("en", 0)
    has_english_sentences = english >= _ENGLISH_SENTENCE
    if has_english_sentences and 2 * english >= max(votes.values(), default=0):
        return "en"
    if not sample.isascii():
        script, size = _main_script(sample, written)
        if size > 2 * max([english, *votes.values()]):
            return script
    accented = [word for word in written if _is_accented(word)]
    signs = max(votes.values(), default=0) + len(accented)
    is_a_sentence = sum(word.islower() for word in written) >= _SHORTEST_SENTENCE
    if signs > english and (signs >= _FEWEST_SIGNS or is_a_sentence):
        return _leader(votes + _votes_of_letters(accented))
    return "en" if english else None


def _leader(votes: Counter[str]) -> str:
    """Neighbours share many words, and a tie between them names neither."""
    first, second, *_ = [*votes.most_common(2), (UNKNOWN, 0), (UNKNOWN, 0)]
    return first[0] if first[1] > second[1] else UNKNOWN


def _votes_of_letters(accented: list[str]) -> Counter[str]:
    text = " ".join(accented)
    parts = ((word[1:], codes) for word, codes in _codes_by_word().items() if word[0] == "~")
    return Counter(code for part, codes in parts if part in text for code in codes)


def language_codes() -> set[str]:
    """Every code that `language_code` can give."""
    return {*_CODES.values(), *(code for codes in _codes_by_word().values() for code in codes)}


def _votes(written: list[str]) -> Counter[str]:
    """How many of the words each language has among its commonest."""
    codes = _codes_by_word()
    votes: list[str] = []
    for word, following in zip(written, [*written[1:], ""], strict=False):
        its_codes = codes.get(word.lower())
        if not its_codes:
            continue
        # A capital shows a name or a label, as in "Los Angeles" or "D", unless prose follows it.
        is_prose = word.islower() or following.islower() or word in _ALWAYS_CAPITAL
        # A letter on its own may be a variable, as in "y = 2".
        if is_prose and (len(word) > 1 or (len(following) > 1 and following.isalpha())):
            votes += its_codes
    return Counter(votes)


@functools.cache
def _codes_by_word() -> dict[str, list[str]]:
    from promptlab.core.resources import FIXTURES  # pathlib is slow to import

    codes: dict[str, list[str]] = {}
    for line in (FIXTURES / "classifier" / "languages.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            code, *words = line.split()
            for word in words:
                codes.setdefault(word, []).append(code)
    return codes


def _is_accented(word: str) -> bool:
    """A capital may begin a name, such as Zürich, which English keeps as it is."""
    is_plain = word.isascii() or word in _UNTELLING
    return not is_plain and len(word) > 2 and word.isalpha() and word.islower()


def _main_script(sample: str, written: list[str]) -> tuple[str, float]:
    """The code of the likeliest language that has no Latin letters, and its size in words."""
    if not any(letter.isalpha() and letter > _LAST_LATIN_LETTER for letter in set(sample)):
        return UNKNOWN, 0
    name, size = max(_script_sizes(sample).items(), key=lambda script: script[1])
    if size > 0.5:  # fewer letters may be symbols, as in "α = 0.05"
        return _CODES[name], size
    # Vietnamese has letters beyond the Latin blocks too, but among Latin ones.
    unlisted = [word for word in written if len(word) > 2 and min(word) > _LAST_LATIN_LETTER]
    return UNKNOWN, sum(word[0].isalpha() for word in unlisted)


def _foreign_lead(text: str) -> int:
    """By how many words the signs of a third language outnumber those of English."""
    words = [word for word in re.findall(_PROSE_WORD, text) if word not in _UNTELLING]
    lead = sum(word in _FOREIGN for word in words) - sum(word in _ENGLISH for word in words)
    if text.isascii():
        return lead
    accented = sum(len(word) > 2 and not word.isascii() and max(word) < "\u2e80" for word in words)
    return lead + accented + len(re.findall(_UNSPACED, text)) // 3


def _script_sizes(text: str) -> dict[str, float]:
    """Roughly how many words are in each script other than Latin."""
    if text.isascii():
        return {}
    sizes = {name: len(re.findall(letters, text)) / 4 for name, letters in _SCRIPTS.items()}
    kana = len(re.findall(_KANA, text))
    ideographs = count_ideographs(text)
    sizes["Japanese" if kana * 10 > ideographs else "Chinese"] = (kana + ideographs) / 1.5
    return sizes


def _latin_language(words: list[str]) -> str:
    counts = {name: len(common.intersection(words)) for name, common in COMMON_WORDS.items()}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] >= counts["English"] + 2 else "English"


def _is_fair_part(name: str, sizes: dict[str, float], words: list[str]) -> bool:
    if name not in COMMON_WORDS:
        return sizes[name] >= 2
    # Chinese technical writing is full of English names; only English sentences count.
    has_sentences = sum(word in COMMON_WORDS[name] for word in words) >= 3
    return has_sentences and sizes[name] * 3 > max(sizes.values())
