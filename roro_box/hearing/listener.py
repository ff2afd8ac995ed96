"""Finds utterances in a microphone's stream. Its only clock is the audio itself."""

from collections import deque
from collections.abc import Iterator
from enum import Enum, auto

import numpy as np

from roro_box.audio.samples import HEARING_RATE_HZ, Framer, Samples
from roro_box.engines.interfaces import VoiceActivity
from roro_box.engines.silero import FRAME_SAMPLES

FRAME_MS = FRAME_SAMPLES * 1000 // HEARING_RATE_HZ
SPEECH_ABOVE, PAUSE_BELOW, QUIET_BELOW = 0.5, 0.4, 0.1  # Silero's probability
ONSET_FRAMES = 2  # one frame alone is a click
LEAD_IN_FRAMES = 14  # Silero notices a soft first sound late
# In noise it can miss a whole word or two, so the lead-in reaches back over what was as loud.
LONGEST_LEAD_IN_FRAMES, WORD_GAP_FRAMES, AS_LOUD_SHARE, ABOVE_NOISE = 32, 6, 0.5, 3
# Silero lags the voice, so silence is counted from the last frame this loud, against the loudest.
LOUD_SHARE = 0.04
# Silero's memory of one voice, or of a long quiet, can leave it deaf to the next voice.
FORGET_AFTER_QUIET_MS = 1000
GOING_ON_WITHIN_MS = 1600  # speech this soon after a turn shows that the turn had not ended
OVERRUN_ENDS_AFTER_MS = 700
NEVER_MS = 10**9


class Cue(Enum):
    SPEECH = auto()  # an utterance begins, or goes on after a pause
    PAUSE = auto()
    OVERRUN = auto()  # the utterance is over the limit, and is dropped
    OVERRUN_ENDED = auto()


class Listener:
    def __init__(self, activity: VoiceActivity, max_speech_s: float) -> None:
        self._activity = activity
        self._most_frames = round(max_speech_s * 1000 / FRAME_MS) + LEAD_IN_FRAMES
        self._framer = Framer(FRAME_SAMPLES)
        self._lead_in: deque[Samples] = deque(maxlen=LONGEST_LEAD_IN_FRAMES)
        self.restart()

    def restart(self) -> None:
        """The audio that follows does not continue what came before."""
        self._activity.forget()
        self._framer.flush()
        self._lead_in.clear()
        self._quiet_ms = 0
        self.silence_ms = NEVER_MS
        self.is_overrun = False
        self.end_utterance()

    def disregard(self) -> None:
        """That was no speech, so the silence after it is nobody's pause."""
        self.silence_ms = NEVER_MS

    def end_utterance(self) -> None:
        """The next speech begins a new utterance."""
        self._frames_since = 0
        self._frames = np.empty((0, FRAME_SAMPLES), np.float32)
        self._count = self._voiced_run = 0
        self._loudest = 0.0
        self.is_speaking = False
        self.longest_pause_ms = 0

    @property
    def audio(self) -> Samples:
        """The utterance so far. Later audio never changes it, so another thread may read it."""
        return self._frames[: self._count].ravel()

    @property
    def unframed(self) -> Samples:
        """What has come since the end of `audio`."""
        return self._framer.rest

    @property
    def speech_s(self) -> float:
        return (
            max((self._count - LEAD_IN_FRAMES + ONSET_FRAMES) * FRAME_MS - self.silence_ms, 1)
            / 1000
        )

    def push(self, samples: Samples) -> Iterator[Cue]:
        for frame in self._framer.push(samples):
            probability = self._activity.speech_probability(frame)
            self._quiet_ms = self._quiet_ms + FRAME_MS if probability < QUIET_BELOW else 0
            if self._quiet_ms >= FORGET_AFTER_QUIET_MS:
                self._activity.forget()
                self._quiet_ms = 0
            is_voiced = probability >= (PAUSE_BELOW if self.is_speaking else SPEECH_ABOVE)
            if cue := self._take(frame, is_voiced):
                yield cue

    def _take(self, frame: Samples, is_voiced: bool) -> Cue | None:
        self._voiced_run = self._voiced_run + 1 if is_voiced else 0
        self._lead_in.append(frame)
        self._frames_since += 1
        self.silence_ms += FRAME_MS
        if self.is_overrun:
            return self._wait_out_overrun(is_voiced)
        if not self._count:
            return self._begin() if self._voiced_run >= ONSET_FRAMES else None
        if self._count < self._most_frames:
            self._frames[self._count] = frame
            self._count += 1
        elif is_voiced:
            self.end_utterance()
            self.is_overrun = True
            return Cue.OVERRUN
        return self._follow(frame, is_voiced)

    def _begin(self) -> Cue:
        self._frames = np.empty((self._most_frames, FRAME_SAMPLES), np.float32)
        lead_in = [*self._lead_in][-self._lead_in_frames() :]
        self._count = len(lead_in)
        self._frames[: self._count] = lead_in
        self._loudest = float(self._frames[self._count - ONSET_FRAMES : self._count].std())
        self.longest_pause_ms = self.silence_ms if self.silence_ms < GOING_ON_WITHIN_MS else 0
        self.silence_ms = 0
        self.is_speaking = True
        return Cue.SPEECH

    def _lead_in_frames(self) -> int:
        """It never reaches further back into the utterance before."""
        levels = [float(frame.std()) for frame in reversed(self._lead_in)]
        loud = max(max(levels[:ONSET_FRAMES]) * AS_LOUD_SHARE, min(levels) * ABOVE_NOISE)
        earliest = ONSET_FRAMES - 1
        for ago, level in enumerate(levels[: self._frames_since]):
            if level > loud and ago - earliest <= WORD_GAP_FRAMES + 1:
                earliest = max(ago, earliest)
        return max(LEAD_IN_FRAMES, min(earliest + WORD_GAP_FRAMES, self._frames_since))

    def _follow(self, frame: Samples, is_voiced: bool) -> Cue | None:
        if is_voiced:
            level = float(frame.std())
            self._loudest = max(self._loudest, level)
            if level > self._loudest * LOUD_SHARE or not self.is_speaking:
                self.longest_pause_ms = max(self.longest_pause_ms, self.silence_ms - FRAME_MS)
                self.silence_ms = 0
        if is_voiced == self.is_speaking:
            return None
        self.is_speaking = is_voiced
        return Cue.SPEECH if is_voiced else Cue.PAUSE

    def _wait_out_overrun(self, is_voiced: bool) -> Cue | None:
        if is_voiced:
            self.silence_ms = 0
        self.is_overrun = self.silence_ms < OVERRUN_ENDS_AFTER_MS
        return None if self.is_overrun else Cue.OVERRUN_ENDED
