"""Where a conversation stands. Transitions read no clock and do no I/O."""

from enum import Enum, auto


class State(Enum):
    QUIET = auto()
    HEARING = auto()
    DRAFTING = auto()  # the speaker has paused, and may or may not be done
    REPLYING = auto()
    INTERRUPTED = auto()  # someone speaks over the reply, which waits
    CHECKING = auto()  # they have paused: were those words?
    PATCHED = auto()  # the room is in a phone call, and no signal moves it


class Signal(Enum):
    SPEECH = auto()
    PAUSE = auto()
    WORDS = auto()
    NO_WORDS = auto()
    TURN_OVER = auto()
    REPLY_OVER = auto()


class Action(Enum):
    START_DRAFT = auto()
    DROP_DRAFT = auto()
    DROP_UTTERANCE = auto()
    RELEASE_DRAFT = auto()
    HOLD_REPLY = auto()
    RESUME_REPLY = auto()
    CUT_REPLY = auto()


_TRANSITIONS: dict[tuple[State, Signal], tuple[State, Action | None]] = {
    (State.QUIET, Signal.SPEECH): (State.HEARING, None),
    (State.HEARING, Signal.PAUSE): (State.DRAFTING, Action.START_DRAFT),
    (State.HEARING, Signal.NO_WORDS): (State.QUIET, Action.DROP_UTTERANCE),
    (State.DRAFTING, Signal.SPEECH): (State.HEARING, Action.DROP_DRAFT),
    (State.DRAFTING, Signal.NO_WORDS): (State.QUIET, Action.DROP_UTTERANCE),
    (State.DRAFTING, Signal.TURN_OVER): (State.REPLYING, Action.RELEASE_DRAFT),
    (State.REPLYING, Signal.SPEECH): (State.INTERRUPTED, Action.HOLD_REPLY),
    (State.REPLYING, Signal.REPLY_OVER): (State.QUIET, None),
    (State.INTERRUPTED, Signal.PAUSE): (State.CHECKING, Action.START_DRAFT),
    (State.INTERRUPTED, Signal.NO_WORDS): (State.REPLYING, Action.RESUME_REPLY),
    (State.INTERRUPTED, Signal.REPLY_OVER): (State.HEARING, None),
    (State.CHECKING, Signal.SPEECH): (State.INTERRUPTED, Action.DROP_DRAFT),
    (State.CHECKING, Signal.NO_WORDS): (State.REPLYING, Action.RESUME_REPLY),
    (State.CHECKING, Signal.WORDS): (State.DRAFTING, Action.CUT_REPLY),
    (State.CHECKING, Signal.REPLY_OVER): (State.DRAFTING, None),
}


def advance(state: State, signal: Signal) -> tuple[State, Action | None]:
    return _TRANSITIONS.get((state, signal), (state, None))
