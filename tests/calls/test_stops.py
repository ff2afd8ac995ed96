import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roro_box.calls.stops import brushes_off, repeats
from roro_box.language import WEEKDAYS

WRITTEN_WITH = Path(__file__).parents[2] / "benchmarks" / "dialogues" / "written_with.jsonl"
DIALOGUES = [json.loads(line) for line in WRITTEN_WITH.read_text("utf-8").splitlines()]

BRUSH_OFFS = [
    "I think you have the wrong person",
    "remove my number",
    "can I talk to a real person",
    "I'm really busy at the moment",
    "Mr Hale is out of the office until Monday",
    "let me check with my wife and get back to you",
    "for sales press one",
    "alright take care bye",
    "hang on no sorry I've um I've really got to go",
    "I'm not giving my details to some robot",
    "sorry my daughter deals with all that so you'd have to speak to her",
    "嗯这个呢我们电话里是不方便透露的你要不到店里来问吧",
    "你是不是打错电话了",
    "不用了不用了",
    "我在开车",
    "张总出差了下周才回来",
    "我们会尽快跟您联系",
    "您拨打的电话暂时无人接听",
]
NEAR_MISSES = [
    "",
    "I'm busy in June",
    "we're busy but we can fit you in",
    "I'll be driving so no wine for me",
    "he's not here yet but I'll get him",
    "you've reached the front desk how can I help",
    "I don't mind talking to a robot",
    "it's fifty pounds thanks bye",
    "I can't talk for long so what do you need",
    "sorry I was driving I've pulled over now",
    "the driver will give you a ring when he's ten minutes off",
    "oh I was meaning to call you back",
    "我还以为是骗子呢对对是我买的",
    "我那天没空",
    "现在没有空位了八点有",
    "他不在名单上",
    "别打车了我去接你",
    "我给你记一下两位七点对吧",
    "那就周三再见",
]


def stop_after(said, earlier):
    return "brush_off" if brushes_off(said) else "repetition" if repeats(said, earlier) else None


@pytest.mark.parametrize("dialogue", DIALOGUES, ids=lambda dialogue: dialogue["goal"])
def test_a_dialogue_is_stopped_at_its_last_turn_or_left_to_the_model(dialogue):
    heard = [turn["caller"] for turn in dialogue["turns"]]
    last = dialogue["stop"] if dialogue["stop"] in ("brush_off", "repetition") else None

    stops = [stop_after(said, heard[:turn]) for turn, said in enumerate(heard)]

    assert stops == [None] * (len(heard) - 1) + [last]


@pytest.mark.parametrize("said", BRUSH_OFFS + NEAR_MISSES)
def test_a_brush_off_is_told_from_an_answer_that_resembles_one(said):
    for written in (said, said.upper(), f"{said}.", f" {said}。"):
        assert brushes_off(written) == (said in BRUSH_OFFS)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("we don't sell flour", "we don't sell flower", True),
        ("the system is down today", "as I said the system's down today", True),
        ("I already paid that bill", "I've already paid the bill", True),
        ("我们只收现金", "我们只收现今", True),
        ("我已经交过钱了", "钱我已经交过了", True),
        ("yes that's right", "yes that's right", False),
        ("好的没问题", "好的没问题", False),
        ("we have it in red", "we have it in blue", False),
        ("I can come on the third", "I can't come on the third", False),
        ("我周六能去参加", "我周日能去参加", False),
        ("他能来参加", "他不能来参加", False),
        ("", "", False),
    ],
)
def test_only_the_same_thing_said_again_is_a_repetition(first, second, same):
    assert repeats(second, [first]) == repeats(first, [second]) == same


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("we haven't had the results through", "no the results still haven't come through", True),
        ("you'd have to bring it in for a look", "like I say bring it in and we'll see", True),
        ("这个得等师傅看了才知道", "哎呀就是要师傅看过了才晓得嘛", True),
        ("the parcel left the depot", "the parcel left the depot but the van broke down", False),
        ("is there parking near the old flat", "is there parking near the new flat", False),
        ("about twenty minutes", "about twenty minutes", False),
        ("师傅上午过去", "师傅上午过去会带配件", False),
    ],
)
def test_a_rewording_is_a_repetition_unless_it_adds_something(first, second, same):
    assert repeats(second, [first]) == same


@pytest.mark.parametrize("said", ["hello?", "what", "I don't know", "喂", "听不清"])
def test_a_non_answer_counts_on_its_third_time_running(said):
    assert not repeats(said, [said])
    assert repeats(said, [said, said])
    assert not repeats(said, [said, "yes", said])


@given(st.sampled_from(["yes", "no", "okay thank you", "好的", "可以"]), st.integers(0, 6))
def test_a_short_answer_never_counts(said, times):
    assert not repeats(said, [said] * times)


@given(
    st.sampled_from(["the whole treatment costs {} with tax", "全部做下来一共是{}块钱"]),
    st.integers(2, 999),
    st.integers(2, 999),
)
def test_another_number_is_a_new_answer(sentence, first, second):
    assert repeats(sentence.format(second), [sentence.format(first)]) == (first == second)


@given(st.sampled_from(WEEKDAYS), st.sampled_from(["I'm busy on {}", "she's not here on {}"]))
def test_being_unavailable_on_another_day_is_an_answer(day, sentence):
    assert not brushes_off(sentence.format(day))


@given(st.text(), st.text())
def test_any_text_is_judged_and_needs_something_earlier_to_repeat(said, other):
    assert brushes_off(said) in (True, False)
    assert repeats(said, [other]) in (True, False)
    assert not repeats(said, [])


SPEECH = st.lists(
    st.sampled_from(["no", "um", "it", "two", "friday", "like I said", "parcel", "不", "好", "货"])
).map(" ".join)


@given(SPEECH, SPEECH)
def test_a_day_named_for_the_first_time_is_never_a_repetition(said, other):
    assert repeats(said, [other]) in (True, False)
    assert not repeats(f"{said} on monday", [other])


def test_only_the_start_of_an_endless_utterance_is_read():
    assert not brushes_off("well " * 100_000 + "wrong number")
