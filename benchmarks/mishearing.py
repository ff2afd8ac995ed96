"""Roughens a command as speech and recognisers do. It knows nothing of how names are matched."""

import random
import re
from collections import defaultdict
from functools import cache

import cn2an
from num2words import num2words
from pypinyin import lazy_pinyin

OPENERS = {
    "en": ["um ", "uh, ", "er ", "please ", "could you ", "okay, um, ", "hey, can you "],
    "zh": ["嗯，", "呃", "那个，", "请", "麻烦你", "嗯，那个"],
}
FILLERS = {"en": [" um ", ", uh, "], "zh": ["，呃，", "嗯"]}
CLOSERS = {"en": [" please", ", thanks", "."], "zh": ["吧", "，谢谢", "。"]}
RESPELLINGS = [
    ("ight", "ite"), ("ee", "ea"), ("ei", "ee"), ("ea", "e"), ("oo", "u"), ("ai", "e"),
    ("ay", "ey"), ("ce", "se"), ("c(?=[aouk])", "k"), ("k", "c"), ("ph", "f"), ("ff", "f"),
    ("ll", "l"), ("en$", "in"), ("er$", "a"), ("or$", "er"), ("ing$", "in"), ("y$", "ie"),
    ("p$", "b"), ("d$", "t"), ("t$", "d"), ("^f", "v"), ("m$", "n"), ("ow", "o"), ("a", "e"),
    ("i", "e"), ("o", "u"),
]  # fmt: skip
ACCENTS = [("^zh", "z"), ("^ch", "c"), ("^sh", "s"), ("ng$", "n"), ("^l", "n")]


def roughened(sentence: str, language: str, names: list[str], chance: random.Random) -> str:
    """Each name is misheard, half of the numbers are spelt out, and there is always a filler."""
    for name in names:
        if found := re.search(re.escape(name), sentence, re.IGNORECASE):
            wrong = (_homophone if language == "zh" else _respelt)(found[0], chance)
            sentence = sentence[: found.start()] + wrong + sentence[found.end() :]
    if chance.random() < 0.5:
        spell = cn2an.an2cn if language == "zh" else lambda digits: num2words(int(digits))
        sentence = re.sub(r"(?<![\d./])\d{1,2}(?![\d./%°])", lambda n: spell(n[0]), sentence)
    gaps = [
        gap.span() for gap in re.finditer(" " if language == "en" else "(?<=[把的给])", sentence)
    ]
    if gaps and chance.random() < 0.4:
        start, end = chance.choice(gaps)
        sentence = sentence[:start] + chance.choice(FILLERS[language]) + sentence[end:]
    closer = chance.choice(CLOSERS[language]) * (chance.random() < 0.3)
    return chance.choice(OPENERS[language]) + sentence + closer


def _respelt(name: str, chance: random.Random) -> str:
    words = name.lower().split()
    options = [
        " ".join([*words[:index], re.sub(old, new, word, count=1), *words[index + 1 :]])
        for index, word in enumerate(words)
        for old, new in RESPELLINGS
        if re.search(old, word)
    ]
    return chance.choice(options or [name])


def _homophone(name: str, chance: random.Random) -> str:
    index = chance.randrange(len(name))
    sound = lazy_pinyin(name, errors=list)[index]
    if chance.random() < 0.25:
        sound = re.sub(*chance.choice(ACCENTS), sound)
    others = [other for other in _common_characters()[sound] if other != name[index]]
    return name[:index] + chance.choice(others or [name[index]]) + name[index + 1 :]


@cache
def _common_characters() -> dict[str, list[str]]:
    """The 3,755 of GB 2312's first level, by their sound."""
    by_sound = defaultdict(list)
    for row in range(0xB0, 0xD8):
        for cell in range(0xA1, 0xFF):
            if character := bytes([row, cell]).decode("gb2312", "ignore"):
                by_sound[lazy_pinyin(character)[0]].append(character)
    return by_sound
