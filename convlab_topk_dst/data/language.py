"""Refuse dialogues that the English text rules or the encoder cannot read.

Labelled values are taken out before an utterance is judged, since a name says nothing of the language around it.
"""

from __future__ import annotations

import random
import re
import unicodedata
from collections import Counter
from typing import Callable, Sequence

from ..errors import TrackerError
from ..support.word_lists import word_lists
from .dialogues import Dialogue

_SAMPLE, _CHARACTERS = 200, 1000
_ENGLISH, _UNNAMED = "English", "another language"
_SENTENCE_WORDS = 7
"""So many words, with accents and without a common English word, are no English."""


def require_english(dialogues: Sequence[Dialogue], name: str) -> None:
    """Refuse data if a third of the utterances whose language shows are not English, unless those are very few."""
    words = {language.capitalize(): set(common) for language, common in word_lists(__file__).items()}
    utterances = _sample(dialogues)
    verdicts = [_language(bare, words) for _, bare in utterances]
    foreign = Counter(verdict for verdict in verdicts if verdict not in (None, _ENGLISH))
    count = sum(foreign.values())
    if count > 1 and count >= len(verdicts) / 10 and count > verdicts.count(_ENGLISH) / 2:
        [(language, _)] = foreign.most_common(1)
        example = utterances[verdicts.index(language)][0]
        raise TrackerError(
            f"{name} is not in English: {count} of {len(verdicts)} utterances that were checked look like {language}, "
            f"such as {example[:60]!r}. The rules that read words, numbers and times are for English alone"
        )


def require_encodable(
    dialogues: Sequence[Dialogue], name: str, tokens: Callable[[str], list[int]], unknown: int
) -> None:
    """Refuse data if a third of its tokens are the encoder's ``unknown`` one."""
    found = [token for _, bare in _sample(dialogues) if any(map(str.isalpha, bare)) for token in tokens(bare)]
    if found.count(unknown) > len(found) / 3:
        raise TrackerError(
            f"the encoder cannot read {name}: its vocabulary lacks {found.count(unknown) / len(found):.0%} of the "
            "tokens. It must be one that was pretrained on English"
        )


def _sample(dialogues: Sequence[Dialogue]) -> list[tuple[str, str]]:
    """Utterances, each as it is and in lower case without its dialogue's values."""
    utterances = []
    for dialogue in random.Random(0).sample(list(dialogues), min(_SAMPLE, len(dialogues))):
        labels = {value for state in dialogue.states for slots in (state or {}).values() for value in slots.values()}
        spellings = {spelling.strip().lower() for label in labels for spelling in label.split("|")} - {""}
        longest_first = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        pattern = re.compile(rf"(?<![a-z])(?:{longest_first})(?![a-z])" if spellings else "^")
        for text in (text[:_CHARACTERS] for exchange in dialogue.exchanges for text in exchange if text.strip()):
            utterances.append((text, unicodedata.normalize("NFKC", pattern.sub(" ", text.lower()))))
    return utterances


def _language(text: str, common: dict[str, set[str]]) -> str | None:
    """``None`` where the utterance is too short to tell."""
    words = re.findall(r"[^\W\d_]+", text)
    hits = {language: len(vocabulary.intersection(words)) for language, vocabulary in common.items()}
    english = hits.pop(_ENGLISH)
    scripts = Counter(unicodedata.name(letter, "UNKNOWN").split()[0] for letter in "".join(words) if letter > "\u036f")
    scripts.pop("LATIN", None)
    if not english and sum(scripts.values()) > sum(map(len, words)) / 2:
        [(script, _)] = scripts.most_common(1)
        return "Chinese or Japanese" if script == "CJK" else f"a language in {script.capitalize()} letters"
    likeliest = max(hits, key=hits.__getitem__)
    if hits[likeliest] > max(english, 1):
        return likeliest
    if english:
        return _ENGLISH
    return _UNNAMED if len(words) >= _SENTENCE_WORDS and not "".join(words).isascii() else None
