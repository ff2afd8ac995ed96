"""Phone numbers: cleaning what people type, refusing emergency numbers, and reading them out."""

import re
import unicodedata

from roro_box.errors import RoroError
from roro_box.language import Language

LONGEST_TEXT = 100

_ABROAD = r"(?:\+|0011|00|011)"
# No country code is the start of another, so the short ones settle where each one ends.
_SHORT_COUNTRY = r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]"
_COUNTRY = rf"(?:{_SHORT_COUNTRY}|(?!{_SHORT_COUNTRY})[2-9][0-9]{{2}})"
_INTERNATIONAL = re.compile(rf"{_ABROAD}({_COUNTRY})([0-9]{{4,}})")

_LONG_EMERGENCY = (
    "12110[0-9]{0,4}|12119|12122|12395|95110|95119|10111|10177|18000|"
    "1122|1155|1191|1414|1515|1530|1554|1669|1990"
)
_ANY_EMERGENCY = rf"(?:[0-9]{{3}}|1[2-9]|0[1-4]|{_LONG_EMERGENCY})"
# Behind a prefix that may be no prefix, any three digits would also catch 10086 and 95588.
_KNOWN_EMERGENCY = rf"(?:000|1[0-29][0-9]|13[1-3]|144|911|99[0-9]|{_LONG_EMERGENCY})"
# These hide or show the caller's number, or choose a carrier, and then dial what follows.
_CALL_PREFIX = "(?:141|1470|184|186|1831|1832|1167|1182|3651|067|17951|17911|17909|12593|18001)"
_EMERGENCY = re.compile(
    rf"""{_CALL_PREFIX}?(?:
        [0+]?{_ANY_EMERGENCY}
        | {_ABROAD}{_COUNTRY}0?{_ANY_EMERGENCY}
        | (?:[0-9]|{_COUNTRY}){_KNOWN_EMERGENCY}  # a trunk digit, or a country without its +
        | (?:0|{_ABROAD}860?)[0-9]{{2,3}}(?:11[029]|12[02]|999|12110)  # a Chinese area code
    )""",
    re.VERBOSE,
)


class EmergencyNumberError(RoroError):
    """Whoever asked must be told at once to use a phone."""


def plain_number(text: str) -> str:
    """Digits, and perhaps a leading +. Anything else could be a command to the phone."""
    if not re.fullmatch(r"\+?[0-9]{3,20}", number := _stripped(text)):
        raise RoroError(
            "a phone number is 3 to 20 digits and may start with +; "
            "it cannot hold *, #, letters, pauses or an extension"
        )
    return number


def is_emergency(number: str) -> bool:
    """Errs towards yes: every three-digit number counts."""
    return bool(_EMERGENCY.fullmatch(_stripped(number)))


def dialable(text: str) -> str:
    if is_emergency(text):
        raise EmergencyNumberError("Roro does not call emergency numbers; use a phone to call now")
    return plain_number(text)


def same_number(a: str, b: str) -> bool:
    """A national number matches its international form. A withheld one matches nothing."""
    try:
        a, b = plain_number(a), plain_number(b)
    except RoroError:
        return False
    if a in _other_forms(b) or b in _other_forms(a):
        return True
    short, long = sorted((a, b), key=len)
    has_trunk_digit = long == f"0{short}" or (len(short) == 10 and long == f"1{short}")
    return a == b or (len(short) >= 7 and has_trunk_digit)


def spelt(number: str, language: Language) -> str:
    """In words, digit by digit and in groups, so that no voice reads it as an amount."""
    from roro_box.speech.reading import read_aloud  # slow to import, and the commands never need it

    digits = re.sub("[^0-9]", "", number := _stripped(number))
    groups = []
    if number.startswith("+") and (abroad := _INTERNATIONAL.fullmatch(number)):
        groups, digits = [abroad[1]], abroad[2]
    while digits:
        size = 5 if len(digits) == 5 else 3 if len(digits) % 4 else 4
        groups.append(digits[:size])
        digits = digits[size:]
    space, comma, plus = (" ", ", ", "plus ") if language == "en" else ("", "，", "加")
    words = comma.join(space.join(read_aloud(d, language) for d in group) for group in groups)
    return plus * number.startswith("+") + words.replace("一", "幺")


def _other_forms(number: str) -> set[str]:
    """How else an international number may be written."""
    if not (abroad := _INTERNATIONAL.fullmatch(number)):
        return set()
    country, rest = abroad[1], abroad[2].removeprefix("0")
    trunk = "8" if country == "7" else "0"
    return {start + rest for start in ("", trunk, country, f"+{country}", f"00{country}")}


def _stripped(text: str) -> str:
    """Without what people and phones put between digits. A line break inside it stays."""
    if len(text) > LONGEST_TEXT:
        return ""
    kept = "".join(
        str(unicodedata.decimal(char, char))
        for char in text.strip()
        if unicodedata.category(char) not in ("Zs", "Pd", "Cf")  # spaces, dashes, direction marks
    )
    kept = kept.translate(str.maketrans("＋（）．／：−", "+()./:."))
    kept = re.sub("^tel:", "", kept, flags=re.IGNORECASE)
    kept = re.sub(r"^(\(?(?:\+|00)[0-9]{1,3}\)?)\(0\)", r"\1", kept)
    return re.sub(r"[()\[\]./·]", "", kept)
