import numpy as np

from roro_box.audio.samples import HEARING_RATE_HZ
from roro_box.hearing.listener import Listener
from tests.fakes import tone


class DeafToLowSounds:
    def speech_probability(self, frame):
        return float(np.abs(np.diff(frame)).max() > 0.05)

    def forget(self):
        pass


def heard_s(listener, *parts):
    """The seconds of sound in the utterance, after these pieces of (seconds, pitch)."""
    list(listener.push(np.concatenate([tone(s, HEARING_RATE_HZ, hz) for s, hz in parts])))
    return np.count_nonzero(listener.audio) / HEARING_RATE_HZ


def test_first_words_that_the_detector_missed_are_kept():
    listener = Listener(DeafToLowSounds(), 60)
    assert heard_s(listener, (1, 0), (0.4, 211), (0.1, 0), (0.2, 211), (0.5, 1511)) > 1.05


def test_an_earlier_sound_or_utterance_is_not():
    listener = Listener(DeafToLowSounds(), 60)
    assert heard_s(listener, (1, 0), (0.4, 211), (0.5, 0), (0.5, 1511)) < 0.55
    listener.end_utterance()
    assert heard_s(listener, (0.45, 0), (0.5, 1511)) < 0.55
