import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roro_box.errors import RoroError
from roro_box.phone.numbers import (
    EmergencyNumberError,
    dialable,
    is_emergency,
    plain_number,
    same_number,
    spelt,
)
from roro_box.speech.reading import read_aloud


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        (" (555) 555-0100\n", "5555550100"),
        ("+44 (0)20 7946 0000", "+442079460000"),
        ("0049 (0) 30/901820", "004930901820"),
        ("(0)20 7946 0000", "02079460000"),
        ("（＋８６）１３８－００１３　８０００", "+8613800138000"),
        ("\u202a+1\xa0555\u2011555\u20110100\u202c", "+15555550100"),
        ("TEL:+33.1.99.00.00.00", "+33199000000"),
    ],
)
def test_what_people_put_between_digits_goes(typed, number):
    assert plain_number(typed) == dialable(typed) == number


@pytest.mark.parametrize(
    "typed",
    ["", "+", "1" * 21, "*21*5550100#", "555\r0100", "5550100;", "5550100,,2", "1-800-FLOWERS",
     "5550100 x12", "55+50100", "555010²"],
)  # fmt: skip
def test_anything_else_is_refused(typed):
    with pytest.raises(RoroError, match="3 to 20 digits"):
        dialable(typed)


@pytest.mark.parametrize(
    "typed",
    ["112", "9-1-1", "999", "000", "１１０", "108", "190", "17", "12110", "10111", "+86120",
     "0086 120", "86120", "1911", "+1 911", "+911", "0112", "9911", "141999", "141 +44 999",
     "184110", "+44 (0) 999", "+353112", "010-110", "0755 120", "+86 10 119", "+8612110"],
)  # fmt: skip
def test_emergency_numbers_are_refused_however_they_are_written(typed):
    with pytest.raises(EmergencyNumberError, match="use a phone"):
        dialable(typed)


@pytest.mark.parametrize(
    "number",
    ["10086", "10000", "10010", "95588", "12345", "12306", "+8610086", "+8610000", "01095588",
     "1471", "116123", "5550911", "13800138110", "+15555550911", "02079460999", "9110012345"],
)  # fmt: skip
def test_ordinary_and_service_numbers_pass(number):
    assert not is_emergency(number)


@pytest.mark.parametrize(
    ("a", "b", "is_same"),
    [
        ("+8613800138000", "138 0013 8000", True),
        ("+8613800138000", "008613800138000", True),
        ("+8613800138000", "8613800138000", True),
        ("+861055550100", "010-55550100", True),
        ("+442079460000", "020 7946 0000", True),
        ("+441134960000", "0113 496 0000", True),
        ("+390655550100", "06 5555 0100", True),
        ("+74955550100", "84955550100", True),
        ("15555550100", "5555550100", True),
        ("10086", "+8610086", True),
        ("+442079460000", "+12079460000", False),
        ("+15555550100", "5550100", False),
        ("13800138000", "13900138000", False),
        ("", "", False),
    ],
)
def test_caller_id_matches_either_form(a, b, is_same):
    assert same_number(a, b) == same_number(b, a) == is_same


def test_a_number_is_read_in_groups():
    assert spelt("+8613800132000", "zh") == "加八六，幺三八，零零幺三，二零零零"
    assert spelt("5550100", "en") == "five five five, zero one zero zero"


@given(st.from_regex(r"\+?[0-9]{3,20}", fullmatch=True))
def test_the_voice_reads_every_digit(number):
    english = "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"
    for language, names in ("en", english), ("zh", "零幺二三四五六七八九"):
        words = re.findall("|".join(names), read_aloud(spelt(number, language), language))
        assert "".join(str(names.index(word)) for word in words) == number.lstrip("+")


@given(st.text() | st.text("0123456789+-() *#;\r９", max_size=12))
def test_what_is_dialable_is_only_ever_a_plain_number(text):
    try:
        number = dialable(text)
    except RoroError:
        return
    assert re.fullmatch(r"\+?[0-9]{4,20}", number) and dialable(number) == number
