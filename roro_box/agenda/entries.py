"""What is stored of a timer, an alarm, a reminder or a command for later, and what it then says."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from roro_box.agenda.when import When, say_duration
from roro_box.home.devices import Change
from roro_box.language import Language
from roro_box.outbox import Kind, Notice

EntryKind = Literal["timer", "alarm", "reminder", "command"]

_ON_TIME = {
    "timer": {"en": "Your {name} is done.", "zh": "{name}时间到了。"},
    "alarm": {"en": "This is your {name}.", "zh": "{name}响了。"},
    "reminder": {"en": "Reminder: {label}.", "zh": "提醒你：{label}。"},
    "command": {"en": "", "zh": ""},
}
_LATE = {
    "timer": {"en": "You missed your {name}, at {{}}.", "zh": "你错过了{{}}的{name}。"},
    "alarm": {"en": "You missed your {name}, at {{}}.", "zh": "你错过了{{}}的{name}。"},
    "reminder": {
        "en": "A missed reminder from {{}}: {label}.",
        "zh": "你错过了{{}}的提醒：{label}。",
    },
    "command": {
        "en": "At {{}} I missed this, and haven't done it: {label}",
        "zh": "我错过了{{}}要做的事，没有执行：{label}",
    },
}
_SAY_GOT_IT = {"en": ' Say "got it" when you have heard this.', "zh": "听到了请说“知道了”。"}
_NOUNS = {"timer": "计时器", "alarm": "闹钟", "reminder": "提醒", "command": "定时指令"}


@dataclass(frozen=True)
class Entry:
    kind: EntryKind
    when: When
    set_at: datetime
    due: datetime
    language: Language
    room: str
    conversation: str
    person: str | None = None
    label: str = ""
    is_important: bool = False
    changes: tuple[tuple[str, Change], ...] = ()  # for each device's id
    paused_with_s: float | None = None
    rang_at: datetime | None = None  # the last time that it was on time
    is_missed: bool = False  # kept, in case it was the clock that was wrong
    id: int = 0

    @property
    def is_countdown(self) -> bool:
        return self.when.after_s is not None

    def name(self, language: Language) -> str:
        """Such as "pizza timer" or "5 minute timer"."""
        label = self.label if self.kind in ("timer", "alarm") else ""
        if not label and self.kind == "timer" and self.when.after_s:
            label = say_duration(self.when.after_s, language)
            label = " ".join(word.removesuffix("s") for word in label.split() if word != "and")
        return f"{label}{_NOUNS[self.kind]}" if language == "zh" else f"{label} {self.kind}".strip()

    def notice(self, *, is_late: bool) -> Notice:
        words = {"name": self.name(self.language), "label": self.label}
        text, late_text = (
            line[self.kind][self.language].format(**words) for line in (_ON_TIME, _LATE)
        )
        kind = Kind.MISSED if is_late else Kind.REMINDER if self.kind == "reminder" else Kind.RING
        if self.is_important:
            hint = _SAY_GOT_IT[self.language]
            kind, text, late_text = Kind.IMPORTANT, text + hint, late_text + hint
        return Notice(
            kind,
            text,
            late_text,
            self.language,
            self.room,
            self.conversation,
            self.person,
            source=self.id,
            snoozes_as=self.kind * (self.kind != "command"),
            label=self.label,
            at=self.due,
        )
