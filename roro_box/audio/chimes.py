"""The short sounds that mark listening, failure and what is said unasked."""

import numpy as np

from roro_box.audio.samples import SPEAKING_RATE_HZ, Samples


def _notes(pitches_hz: tuple[float, ...], seconds_each: float, level: float = 0.12) -> Samples:
    moments = np.arange(round(seconds_each * SPEAKING_RATE_HZ)) / SPEAKING_RATE_HZ
    swell = level * np.sin(np.pi * moments / seconds_each) ** 2
    notes = [swell * np.sin(2 * np.pi * hz * moments) for hz in pitches_hz]
    return np.concatenate(notes).astype(np.float32)


LISTENING = _notes((880, 1319), 0.07)  # brief, since the request may begin at any moment
FAILURE = _notes((440, 311), 0.16)
ATTENTION = _notes((659, 880, 0), 0.16, 0.2)
RING = _notes((1047, 1319, 1568, 0) * 3, 0.13, 0.4)
