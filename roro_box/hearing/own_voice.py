"""What Roro has just said aloud in any room, so that it never takes that for a person."""

from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from roro_box.audio.samples import HEARING_RATE_HZ, SPEAKING_RATE_HZ, Samples, Sound
from roro_box.audio.spectrum import log_mel
from roro_box.language import WORD
from roro_box.sounds_like import likenesses

LATEST_ECHO_S = 1.2  # a Bluetooth speaker, a network and a large room together
COMPARED_S = 4.0
KEPT_S = 2 * (COMPARED_S + LATEST_ECHO_S)
# Two recordings of one sound share their spectrum's movement; a short one may do so by chance.
SAME_SOUND, CHANCE_IN_A_SECOND = 0.28, 0.16
SAME_WORDS, OTHER_WORDS = 0.85, 0.65
BENEFIT_OF_DOUBT = 0.22  # with other words in it, a person may be speaking over the echo
COMPARED_WORDS = 10
# People quote Roro too, but they go on after it has paused for them, and an echo does not.
LEAST_OWN_WORDS, DIES_AWAY_S = 4, 0.4
_TICK_HZ = 8000  # both rates are whole multiples of it
_MARGIN_TICKS = 160  # for the resampler to settle


@dataclass(frozen=True)
class Utterance:
    audio: Samples
    end_s: float
    words: str
    is_command: bool = False
    has_button: bool = False  # someone held one down to say it


@dataclass(frozen=True)
class _Played:
    start_tick: int
    samples: Samples
    clause: str

    @property
    def start_s(self) -> float:
        return self.start_tick / _TICK_HZ

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.samples) / SPEAKING_RATE_HZ


class OwnVoice:
    """Times are the event loop's."""

    def __init__(self) -> None:
        self._played: defaultdict[str, deque[_Played]] = defaultdict(deque)

    def plays(self, room: str, samples: Samples, clause: str, at_s: float, now_s: float) -> None:
        self._played[room].append(_Played(round(at_s * _TICK_HZ), samples, clause))
        for name, played in list(self._played.items()):
            while played and played[0].end_s < now_s - KEPT_S:
                played.popleft()
            if not played:
                del self._played[name]

    def stops(self, room: str, at_s: float) -> None:
        """What was sent ahead will not be played after all."""
        played = self._played.get(room)
        while played and played[-1].start_s > at_s:
            played.pop()

    def sound(self, room: str, end_s: float, samples: int) -> Samples:
        """What the room was played up to `end_s`, at HEARING_RATE_HZ."""
        per_tick, heard_per_tick = SPEAKING_RATE_HZ // _TICK_HZ, HEARING_RATE_HZ // _TICK_HZ
        ticks = -(-samples // heard_per_tick) + 2 * _MARGIN_TICKS
        first_tick = round(end_s * _TICK_HZ) + _MARGIN_TICKS - ticks
        line = np.zeros(ticks * per_tick, np.float32)
        for piece in self._played.get(room, ()):
            start = (piece.start_tick - first_tick) * per_tick
            if -len(piece.samples) < start < len(line):
                part = piece.samples[max(-start, 0) : len(line) - start]
                line[max(start, 0) :][: len(part)] = part
        margin = _MARGIN_TICKS * heard_per_tick
        return Sound(line, SPEAKING_RATE_HZ).at(HEARING_RATE_HZ)[-margin - samples : -margin]

    def source_of(self, utterance: Utterance) -> str | None:
        """The room whose reply this is an echo of, if it is one."""
        heard, end_s = WORD.findall(utterance.words.lower()), utterance.end_s
        start_s = end_s - len(utterance.audio) / HEARING_RATE_HZ
        audio = utterance.audio[-round(COMPARED_S * HEARING_RATE_HZ) :]
        by_chance = SAME_SOUND + CHANCE_IN_A_SECOND * (HEARING_RATE_HZ / len(audio)) ** 0.5
        for room, played in self._played.items():
            pieces = [p for p in played if start_s - LATEST_ECHO_S < p.end_s and p.start_s < end_s]
            if not pieces:
                continue
            shared = _share_of(heard, " ".join(dict.fromkeys(piece.clause for piece in pieces)))
            # "Stop", said over an echo. A phone call's words are unknown, so its sound decides.
            if utterance.is_command and shared < 1 and any(piece.clause for piece in pieces):
                continue
            is_suspect = shared >= OTHER_WORDS and not utterance.has_button
            needed = by_chance + BENEFIT_OF_DOUBT * (not is_suspect)
            is_quote = is_suspect and len(heard) >= LEAST_OWN_WORDS and shared >= SAME_WORDS
            if is_quote and end_s < pieces[-1].end_s + DIES_AWAY_S:
                return room
            sound = self.sound(room, end_s, len(audio) + round(LATEST_ECHO_S * HEARING_RATE_HZ))
            if resemblance(audio, sound) > needed:
                return room
        return None


def _share_of(heard: list[str], said: str) -> float:
    """From 0 to 1: how nearly these words are a stretch of what was said."""
    found = likenesses(" ".join(heard[-COMPARED_WORDS:]), said)
    return max((stretch.score for stretch in found), default=0)


def resemblance(part: Samples, whole: Samples) -> float:
    """From -1 to 1: the correlation of `part` with the stretch of `whole` that is most like it."""
    heard, played = _movement(part), _movement(whole)
    windows = sliding_window_view(played, heard.shape[1], axis=1)
    power = np.convolve(np.square(played).sum(axis=0), np.ones(heard.shape[1]), "valid")
    scale = np.sqrt(power * np.square(heard).sum()) + 1e-6
    return float((np.einsum("bt,bst->s", heard, windows) / scale).max())


def _movement(samples: Samples) -> Samples:
    """Which bands grow louder when. Reverberation blurs how sounds end, but not how they begin."""
    mel = log_mel(samples)
    bands = np.maximum(mel, mel.max() - 1).reshape(40, 2, -1).mean(axis=1)  # the top 40 dB
    rises = np.maximum(bands[:, 3:] - bands[:, :-3], 0)
    return np.asarray(rises - rises.mean(axis=0), np.float32)
