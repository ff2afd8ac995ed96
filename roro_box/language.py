"""The two languages that Roro speaks."""

import re
from typing import Literal

Language = Literal["en", "zh"]

HAN = "〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # inside a regex's [...]
WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+(?:['’][^\W_{HAN}]+)*")  # a character counts as a word
ENDS_IN_A_QUESTION = re.compile(r"[?？][^\w?？]*$")

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
WEEKDAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
WEEKDAYS_ZH = "一二三四五六日"
