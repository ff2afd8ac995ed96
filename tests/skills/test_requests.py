"""The sentences are model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roro_box.skills.requests import is_request, may_change_things, plain, yes_or_no

CHANGES = [
    "please wave your flag and turn it round",
    "Roro, please feed the fish",
    "turn on the lamp",
    "could you close the curtains",
    "it's too dark in here",
    "有点冷",
    "don't forget to remind me at six",
    "别忘了关灯",
    "why don't you turn on the fan",
    "能不能开灯",
    "I'd like the heater on",
    "lights off",
    "I'm off to bed turn off the lights",
    "don't turn on the lamp, turn on the fan",
    "remind me to ask what is for dinner",
    "把灯关了",
    "空调调到二十六度",
    "十分钟后叫我",
    "帮我turn on the lamp",
    "would you mind dimming the lights",
    "I need a timer for the pasta",
    "we're out of milk",
    "I'm freezing",
    "can we have some light in here",
    "hey Roro kitchen lights off please",
    "make it warmer",
    "in twenty minutes remind me to stretch",
    "the fan's too loud",
    "I don't need the alarm anymore",
    "if the heater's on turn it off",
    "let everyone know dinner's ready",
    "do me a favour and shut the garage",
    "how about some music",
    "麻烦把窗帘拉上",
    "屋里太闷了",
    "我要睡觉了关灯吧",
    "明天早上七点叫我起床",
    "可以把空调关了吗",
    "声音小一点",
    "家里没鸡蛋了",
    "卧室的灯关一下",
    "跟厨房说开饭了",
    "台灯给我开开",
]
OTHER_REQUESTS = [
    "please don't wave your flag",
    "please explain how a fan works",
    "please what is a thermostat",
    "don't turn on the lamp",
    "别关灯",
    "how do I set a timer",
    "why is the light on",
    "is the door locked",
    "did you turn off the fan",
    "what if I turned off the heater",
    "can you tell me if the door is locked",
    "tell me a story",
    "灯关了吗",
    "怎么设置闹钟",
    "如果关了空调会怎么样",
    "please don't lock the door",
    "could you not turn the fan on",
    "how can I dim the lamp",
    "what time is my alarm",
    "have you locked up",
    "would it help if I opened the window",
    "why won't the kettle turn on",
    "who left the light on",
    "do you like music",
    "can you explain how timers work",
    "先不要开空调",
    "空调开着没",
    "你会定闹钟吗",
    "为什么灯不亮",
    "闹钟定的几点",
    "刚才是你关的灯吗",
]
STATEMENTS = [
    "I turned on the lamp yesterday",
    "my lamp is broken",
    "她让我关灯",
    "he said turn off the light",
    "I always turn off the lights",
    "see you in 10 minutes",
    "that turns me off",
    "我昨天把灯关了",
    "灯开着",
    "开门见山",
    "the kids left the lights on",
    "my wife wants the heater off",
    "it was freezing last night",
    "I'll close the curtains later",
    "grandpa used to say shut the door",
    "light travels very fast",
    "that was a good film",
    "my neighbours never lock the door",
    "I had pasta for lunch",
    "good morning",
    "time flies",
    "我的台灯坏了",
    "妈妈叫我去关窗",
    "今天上班好累",
    "我已经定好闹钟了",
    "商店九点开门",
    "小明打开了电视",
    "空调是新买的",
]
ASSENTS = [
    "yes",
    "yeah go ahead",
    "sure please",
    "do it",
    "好的",
    "可以",
    "嗯对",
    "Yes, please.",
    "no problem",
    "OK",
    "yep",
    "oh yes please do",
    "sure why not",
    "that would be great thanks",
    "okay do that",
    "go for it",
    "yeah sounds good",
    "absolutely",
    "yes that's right",
    "yes I'd like that",
    "please",
    "yes you should",
    "好啊",
    "行吧",
    "嗯嗯",
    "是的",
    "可以可以",
    "好的谢谢",
    "要的",
    "对对对",
]
REFUSALS = [
    "no",
    "not now",
    "never mind",
    "不用了",
    "算了",
    "No, thanks.",
    "of course not",
    "嗯不要",
    "nope",
    "no don't",
    "nah I'm good",
    "no that's okay",
    "not yet thanks",
    "don't bother",
    "no leave it",
    "actually no",
    "no wait",
    "不要",
    "先不用",
    "还是算了吧",
    "不了谢谢",
    "别别别",
    "不用麻烦了",
]
OTHER_ANSWERS = [
    "yes but not the kitchen",
    "好冷",
    "yes no",
    "thanks",
    "yesterday",
    "可以吗",
    "okay?",
    "not sure",
    "maybe",
    "yes in ten minutes",
    "I don't know",
    "what",
    "no the other one",
    "right now it's raining",
    "好不好",
    "对了明天几点",
    "行李呢",
    "是不是",
    "要下雨了",
    "好像是",
    "uh oh",
]


@pytest.mark.parametrize("text", CHANGES)
def test_a_request_to_act_may_change_things(text):
    assert is_request(text)
    assert may_change_things(text)


@pytest.mark.parametrize("text", OTHER_REQUESTS)
def test_questions_and_prohibitions_change_nothing(text):
    assert is_request(text)
    assert not may_change_things(text)


@pytest.mark.parametrize("text", [*STATEMENTS, ""])
def test_a_statement_asks_for_nothing(text):
    assert not is_request(text)
    assert not may_change_things(text)


@pytest.mark.parametrize("text", ASSENTS)
def test_an_assent_is_yes(text):
    assert yes_or_no(text) is True


@pytest.mark.parametrize("text", REFUSALS)
def test_a_refusal_is_no(text):
    assert yes_or_no(text) is False


@pytest.mark.parametrize("text", [*OTHER_ANSWERS, ""])
def test_anything_else_is_no_answer(text):
    assert yes_or_no(text) is None


def test_plain_text_spells_out_contractions_and_keeps_decimals():
    assert plain("Don’t! It's 21.5， 好吗？") == "do not.it is 21.5,好吗?"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(CHANGES + STATEMENTS) | st.text(max_size=20), max_size=4))
def test_only_a_request_may_change_things(parts):
    text = " ".join(parts)
    assert is_request(text) or not may_change_things(text)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(ASSENTS), st.sampled_from(REFUSALS + STATEMENTS))
def test_an_assent_with_anything_else_is_not_a_yes(assent, rest):
    assert yes_or_no(f"{assent}, {rest}") is not True
