"""Answers sums exactly, which a small language model cannot."""

import re
from decimal import ROUND_HALF_UP, Context
from fractions import Fraction

from roro_box.asker import Trust
from roro_box.language import HAN, Language
from roro_box.numerals import with_digits
from roro_box.skills.registry import (
    WILDCARD,
    Arguments,
    Reading,
    RefusalError,
    Tool,
    ToolCall,
    schema,
    text,
)
from roro_box.skills.sums import LONGEST_EXPRESSION_CHARS, Fault, SumError, as_decimal, work_out

EXACT_PLACES, ROUNDED_PLACES = 8, 4  # more decimals than these are tiring to hear
PLAIN_POWERS = range(-EXACT_PLACES, 15)  # of ten; outside them a number is given with its power

EXACTLY = {"en": "That's {}.", "zh": "等于{}。"}
ABOUT = {"en": "That's about {}.", "zh": "约等于{}。"}
MINUS = {"en": "minus ", "zh": "负"}
TIMES_TEN_TO = {"en": "{} times 10 to the power of {}", "zh": "{}乘以10的{}次方"}
FAULTS: dict[Fault, dict[Language, str]] = {
    "malformed": {"en": "I couldn't follow that sum.", "zh": "这个算式我没有看懂。"},
    "by_zero": {"en": "You can't divide by zero.", "zh": "不能除以零。"},
    "too_large": {"en": "That's too big for me to work out.", "zh": "这个太大了，我算不了。"},
    "not_real": {"en": "That root isn't a real number.", "zh": "这个根不是实数。"},
}

_FOLDED = str.maketrans("０１２３４５６７８９＋－−＊×／÷（）％＝’", "0123456789+--**/÷()%='")
_PADDING = (
    r"(?:um+|uh+|er+|oh|hey|ok|okay|so|and|now|please|roro|thanks|thank you|(?:can|could) you"
    r"|tell me|do you know|[嗯呃啊呀呢吧吗那请]|那个|请问|若若|谢谢|你知道|告诉我|帮我|你)"
)
_BREAK = r"(?:[\s,，。?？!！:：]|\.(?!\d))*+"
_OPENING = re.compile(
    rf"{_BREAK}(?:请问|那个|{_PADDING}(?![a-z]){_BREAK})*{_BREAK}"
    r"(?:(?P<order>calculate|compute|work out|计?算(?:1?下|1?算)?)"
    r"|(?P<question>what(?:'s|s| is| does)?|how much is))?"
    rf"{_BREAK}"
)
# Matched against the end of the sentence alone, which keeps the search short.
_CLOSING = re.compile(
    rf"{_BREAK}(?:(?P<order>=|equals?(?: to)?|makes?|等于|得)|(?P<question>is|是))? ?"
    rf"(?:what|how much|多少|几|什么)?(?:{_BREAK}{_PADDING}){{0,3}}{_BREAK}$"
)
_CLOSING_CHARS = 40
_NAMES = re.compile(r"24/7|9/11|7[-/]11|50[-/]50|20/20|\d+([-/])\d+\1\d+|\d{3} ?- ?\d{4}")
_MAY_BE_NO_SUM = re.compile(r"[\d.]+(?:(?:[-/x][\d.]+)+|[平立]方|分之\d+)")  # a score, a size
_NO_WORKING = re.compile(r"[-( ]*[\d.]+[ %)]*")

_N = r"(?<![\d.])\d++(?:\.\d++)?"
_SIGNED = rf"(?:minus |negative |-)?{_N}"
# In order, from words to signs.
_REWRITES = [
    (re.compile(pattern, re.ASCII), signs)
    for pattern, signs in (
        (r"(?<=\d),(?=\d{3}(?!\d))", ""),
        (r"[,，]", " "),
        (r"\s+", " "),
        (r"(?<![\d.])(\d++) and a half\b", r"\1.5"),
        (rf"^add ({_SIGNED}) (?:and|to) ", r"\1 + "),
        (rf"^(?:subtract|take) ({_SIGNED}) (?:away )?from ({_SIGNED})$", r"\2 - \1"),
        (rf"^multiply ({_SIGNED}) (?:by|and) ", r"\1 * "),
        (rf"^divide ({_SIGNED}) by ", r"\1 / "),
        (rf"百分之({_N})", r"\1%"),
        (rf"({_N})分之({_N})", r"(\2 / \1)"),
        (r"per ?cent\b", "%"),
        (rf"({_N}) ?% off ({_N})$", r"\2 - \1%"),
        (r"% of\b", "% *"),
        (r"\bhalf of\b", "0.5 *"),
        (rf"\b(?:the )?cube root of ({_N})", r"\1 ^ (1 / 3)"),
        (r"\b(?:the )?square root(?: of)?\b|根号下?|√", " sqrt "),
        (r"的?平方根|开平?方|开根", " ^ 0.5"),
        (r"的?立方根|开立方", " ^ (1 / 3)"),
        (r"\bsquared\b|的?平方|²", " ^ 2"),
        (r"\bcubed\b|的?立方|³", " ^ 3"),
        (r"\b(?:raised )?to the power(?: of)?\b", "^"),
        (r"\b(?:raised )?to the (\d+)(?:st|nd|rd|th)?(?: power)?\b", r"^ \1"),
        (rf"的(负?{_N})次[方幂]", r" ^ \1"),
        (r"的1半", " / 2"),
        (rf"的({_N})倍", r" * \1"),
        (r"的(?=[\d.]+%|\()", " * "),
        (r"\bplus\b|再?加上?", "+"),
        (r"\b(?:minus|negative|take away)\b|再?减[去掉]?|负", "-"),
        (r"\b(?:times|multiplied by)\b|再?乘[以上]?|(?<![a-z])x(?![a-z])", "*"),
        (r"\b(?:divided by|over)\b|再?除以?|÷", "/"),
        (r"\b(?:open|left) (?:bracket|parenthesis)\b|左括号", "("),
        (r"\b(?:close|right) (?:bracket|parenthesis)\b|右括号", ")"),
        (r" *(\*\*|[-+*/^]) *", r" \1 "),
        (r" +", " "),
    )
]
_ONLY_SIGNS = re.compile(r"(?:[-+*/^%(). 0-9]|sqrt)+")
_POINT_ZH = re.compile(r"(?<=\d)点(?=\d)")
_SPACE_BY_HAN = re.compile(f"(?<=[{HAN}]) | (?=[{HAN}])")
_DIGIT = re.compile("[0-9]")


def _understand(_: Arguments, reading: Reading) -> Arguments | None:
    if len(reading.text) > LONGEST_EXPRESSION_CHARS:
        return None
    words = with_digits(reading.text.translate(_FOLDED).lower())
    if not _DIGIT.search(words):
        return None
    # The second pass is for 三点五万, which is a number only once it has its point.
    words = with_digits(_POINT_ZH.sub(".", _SPACE_BY_HAN.sub("", words)))
    opening = _OPENING.match(words)
    closing = _CLOSING.search(words, max(len(words) - _CLOSING_CHARS, 0))
    assert opening and closing  # both may be empty
    body = words[opening.end() : closing.start()]
    is_ordered = opening["order"] or closing["order"]
    is_asked = opening["question"] or closing["question"]
    if not is_ordered and (
        _NAMES.fullmatch(body) or (_MAY_BE_NO_SUM.fullmatch(body) and not is_asked)
    ):
        return None
    for pattern, signs in _REWRITES:
        body = pattern.sub(signs, body)
    if not _ONLY_SIGNS.fullmatch(body) or _NO_WORKING.fullmatch(body):
        return None
    try:
        work_out(body)
    except SumError as error:
        if error.fault == "malformed":
            return None
    return {"expression": body.strip()}


def _said(value: Fraction, language: Language) -> tuple[str, bool]:
    """The number as it is to be read, and whether nothing was rounded away."""
    number = as_decimal(abs(value))
    power = number.adjusted() if value else 0
    if power not in PLAIN_POWERS:
        digits = ROUNDED_PLACES
    elif (value * 10**EXACT_PLACES).denominator == 1:
        digits = power + 1 + EXACT_PLACES
    else:
        digits = ROUNDED_PLACES + max(power + 1, 0)
    rounded = Context(prec=digits, rounding=ROUND_HALF_UP).normalize(number)
    written = f"{rounded:,f}"  # the commas keep 1984 from being read as a year
    if power not in PLAIN_POWERS:
        power = rounded.adjusted()
        exponent = MINUS[language] * (power < 0) + f"{abs(power):,}"
        written = TIMES_TEN_TO[language].format(f"{rounded.scaleb(-power):f}", exponent)
    return MINUS[language] * (value < 0) + written, Fraction(rounded) == abs(value)


async def _calculate(call: ToolCall) -> str:
    try:
        value, is_exact = work_out(str(call.arguments["expression"]))
    except SumError as error:
        raise RefusalError(FAULTS[error.fault][call.language]) from None
    number, is_whole_answer = _said(value, call.language)
    return (EXACTLY if is_exact and is_whole_answer else ABOUT)[call.language].format(number)


CALCULATE = Tool(
    "calculate",
    "Work out a sum exactly.",
    _calculate,
    Trust.CALLER,
    {"en": ["{sum}"], "zh": ["{sum}"]},
    {"sum": WILDCARD},
    understand=_understand,
    parameters=schema(
        "expression",
        expression=text("Digits with + - * / ^ % sqrt ( )", LONGEST_EXPRESSION_CHARS),
    ),
    cues=re.compile(
        r"\b(?:calculate|multipl(?:y|ied)|divided?|square root|squared|per ?cent of)\b"
        r"|\d ?(?:[+*×÷]|% of|(?:plus|minus|times) )"
        r"|计算(?!机)|算一?[下算]|乘以|除以|等于(?:多少|几)|平方根",
        re.IGNORECASE,
    ),
    changes_things=False,
    is_open_ended=True,
)

TOOLS = (CALCULATE,)
