"""What Roro says on the phone without a language model."""

from roro_box.language import Language
from roro_box.phone.numbers import spelt

FILLERS: dict[str, dict[Language, str]] = {
    "thinking": {"en": "One moment, please.", "zh": "请稍等，让我想一下。"},
    "timeout": {"en": "Hello, are you still there?", "zh": "喂，您还在吗？"},
    "ack": {"en": "All right, I understand.", "zh": "好的，明白了。"},
    "repeat": {"en": "Sorry, I didn't catch that.", "zh": "不好意思，我没听清楚。"},
    "bye": {"en": "All right, thank you. Goodbye.", "zh": "好的，谢谢您，再见。"},
}
NO_PHONE = {"en": "No phone is connected.", "zh": "现在没有连接手机。"}
IN_A_CALL = {"en": "The phone is already in a call.", "zh": "手机正在通话中。"}
NO_CALL = {"en": "There's no call.", "zh": "现在没有通话。"}
TOO_MANY = {
    "en": "That's the limit of calls for this hour.",
    "zh": "这一小时的电话次数已经到上限了。",
}
PHONE_FAILED = {"en": "The phone couldn't do that.", "zh": "手机没能做到。"}

_I_AM = {"en": "Hello, this is an AI assistant", "zh": "您好，我是{}AI助手"}


def introduction(language: Language, calls_for: str) -> str:
    if language == "zh":
        return _I_AM["zh"].format(f"{calls_for}的" * bool(calls_for)) + "。"
    return _I_AM["en"] + f", speaking for {calls_for}" * bool(calls_for) + ". "


def dial_it_yourself(language: Language, number: str) -> str:
    said = spelt(number, language) if number else ""
    if language == "zh":
        return f"我不能拨打急救和报警电话。请马上用手机拨打{said or '幺二零或幺幺零'}。"
    said = said or "your emergency number"
    return f"I can't call emergency services. Use your phone now to call {said}."
