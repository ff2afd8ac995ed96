import asyncio
from fractions import Fraction
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from roro_box.asker import Asker, Trust
from roro_box.skills.arithmetic import CALCULATE, FAULTS
from roro_box.skills.registry import RefusalError, ToolCall
from roro_box.skills.sums import work_out
from roro_box.speech.reading import read_aloud

seeded = settings(derandomize=True, deadline=None, max_examples=150)


def understood(sentence):
    return CALCULATE.understand({"sum": sentence}, SimpleNamespace(text=sentence))


def answer(arguments, language="en"):
    call = ToolCall(Asker(Trust.CALLER, "hall"), language, None, arguments)
    try:
        return asyncio.run(CALCULATE.run(call))
    except RefusalError as refusal:
        return str(refusal)


@pytest.mark.parametrize(
    ("sentence", "result"),
    [
        ("Um, Roro, what's twelve times twelve, please?", "144"), ("2 + 3 x 4", "14"),
        ("(2 + 3) × 4 =", "20"), ("0.1 plus 0.2", "0.3"), ("what is 10/4", "2.5"),
        ("ten divided by three", "about 3.3333"), ("What's 15% of 80?", "12"), ("5 - 8", "minus 3"),
        ("80 plus ten percent", "88"), ("10% + 5%", "0.15"), ("20% off 50", "40"),
        ("negative two times three", "minus 6"), ("five squared plus one", "26"),
        ("1 ÷ 8", "0.125"),
        ("the square root of 144", "12"), ("square root of two", "about 1.4142"),
        ("the cube root of 27", "3"), ("2 to the power of 10", "1,024"), ("2^3^2", "512"),
        ("2 to the power of 100", "about 1.268 times 10 to the power of 30"), ("3 minus 3", "0"),
        ("subtract 3 from 10", "7"), ("divide 1,000 by 8", "125"),
        ("calculate 24/7", "about 3.4286"),
        ("what does two point five times four equal", "10"), ("1 / 3000", "about 0.0003333"),
        ("一加一等于几？", "2"), ("请问三点五乘以二是多少", "7"), ("帮我算一下一百除以八", "12.5"),
        ("十二的平方", "144"), ("二的十次方等于多少", "1,024"), ("八十的百分之十五是多少", "12"),
        ("根号九加一", "4"), ("十六的平方根", "4"), ("负三减去五", "minus 8"),
        ("一点五万加两千", "17,000"), ("九的三分之一", "3"), ("3 加 5 再减 2 等于多少呢", "6"),
    ],
)  # fmt: skip
def test_a_sum_is_answered(sentence, result):
    assert answer(understood(sentence)) == f"That's {result}."


@pytest.mark.parametrize(
    "sentence",
    [
        "I have 2 cats and 3 dogs", "24/7", "555-1234", "9/11", "What is 9/11?", "2027-01-02", "42",
        "what's 42", "minus five", "50%", "一加手机", "一加", "three times", "3-1", "4x4", "7:30",
        "+44 20 7946", "一百平方", "三分之一", "1 / 0 0", "", "1 +" * 100 + "1",
    ],
)  # fmt: skip
def test_what_is_not_wholly_a_sum_is_left_to_others(sentence):
    assert understood(sentence) is None


@pytest.mark.parametrize(
    ("expression", "fault"),
    [
        ("1 / (2 - 2)", "by_zero"), ("0 ^ -1", "by_zero"), ("9 ^ 9 ^ 9", "too_large"),
        ("(" * 99 + "1" + ")" * 99, "too_large"), ("sqrt(-4)", "not_real"),
        ("print(1)", "malformed"), ("2 +", "malformed"), ("", "malformed"),
    ],
)  # fmt: skip
def test_a_sum_with_no_answer_gets_a_sentence(expression, fault):
    assert answer({"expression": expression}) == FAULTS[fault]["en"]


@pytest.mark.parametrize(
    ("expression", "language", "aloud"),
    [
        ("1000 + 984", "en", "That's one thousand nine hundred and eighty-four."),
        ("1 - 3", "zh", "等于负二。"),
        ("2 / 3", "zh", "约等于零点六六六七。"),
        ("1234566 + 1", "zh", "等于一百二十三万四千五百六十七。"),
    ],
)
def test_answers_are_read_as_amounts(expression, language, aloud):
    assert read_aloud(answer({"expression": expression}, language), language) == aloud


@seeded
@given(st.integers(-999, 999), st.integers(-999, 999), st.integers(1, 999), st.integers(0, 99))
def test_spoken_sums_keep_their_precedence(a, b, c, d):
    sentence = "{} minus {} divided by {} times {}".format(*map(num2words, (a, b, c, d)))
    assert work_out(understood(sentence)["expression"]) == (a - Fraction(b, c) * d, True)


@seeded
@given(
    st.lists(st.sampled_from([*"0129.+-*/^%()²", "sqrt", "99", "0.5"]), max_size=12).map("".join)
)
def test_any_jumble_of_signs_is_answered_or_refused(expression):
    assert answer({"expression": expression}).endswith(".")
    if arguments := understood(expression):
        assert answer(arguments) != FAULTS["malformed"]["en"]
