import asyncio
from contextlib import asynccontextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roro_box.asker import Asker, Trust
from roro_box.audio.opus import OpusDecoder, OpusEncoder
from roro_box.channels.link import parse
from roro_box.channels.satellite.channel import MESSAGES, SatelliteChannel
from roro_box.channels.satellite.faces import FACES
from roro_box.channels.satellite.framing import Framing
from roro_box.errors import RoroError
from roro_box.speech.tags import TAGS
from tests.channels.wire import FakeLink, until
from tests.clock import now, on_fake_clock
from tests.fakes import House

STORY = "Once there was a fox. She lived by the sea. Every day she swam out to the rocks."


class Device(House):
    """Follows the firmware's states, and fails the test where a real one would lose audio."""

    def __init__(self, mode, version):
        super().__init__()
        self.mode, self.framing = mode, Framing(version)
        self.link = FakeLink()
        self.link.on_message = self.receive
        self.encoder, self.decoder = OpusEncoder(16_000), OpusDecoder(24_000)
        self.speaking_since = None
        self.plays_until = 0.0
        self.packets = []  # when each began to play, and whether it was audible
        self.faults = []

    def listen(self):
        self.link.deliver({"type": "listen", "state": "start", "mode": self.mode})

    def record(self, samples):
        if self.mode == "realtime" or self.speaking_since is None:
            self.link.deliver(self.framing.wrap(self.encoder.encode(samples)))

    def receive(self, message):
        match message:
            case bytes():
                samples = self.decoder.decode(self.framing.unwrap(message))
                start = max(now(), self.plays_until)
                if self.speaking_since is None or now() < self.speaking_since + 0.12:
                    self.faults.append("audio outside speaking")
                if len(samples) != 1440 or start - now() > 8 * 0.06:
                    self.faults.append("a wrong packet, or too many")
                self.packets.append((start, np.abs(samples).max() > 0.01))
                self.plays_until = start + 0.06
            case {"type": "tts", "state": "start"} if self.speaking_since is None:
                self.speaking_since = self.plays_until = now()
                self.packets = [packet for packet in self.packets if packet[0] < now()]
            case {"type": "tts", "state": "stop"} if self.speaking_since is not None:
                self.speaking_since, self.stopped_at = None, now()
                if self.mode == "auto":
                    self.listen()

    @property
    def sounds(self):
        return [start for start, is_audible in self.packets if is_audible]

    @property
    def story(self):
        """The text messages, in short."""
        return [m.get("state", m["type"]) for m in self.link.of_type("stt", "tts", "llm", "alert")]

    @property
    def subtitles(self):
        return " ".join(m["text"] for m in self.link.of_type("tts") if "text" in m)


@asynccontextmanager
async def a_device(mode="auto", version=1, *, listening=True):
    device = Device(mode, version)
    channel = SatelliteChannel(device.link, device.services, device.framing)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(channel.run("device", Asker(Trust.ROOM, "hall")))
        microphone = tasks.create_task(device.person.microphone(device.record))
        device.link.deliver({"type": "hello", "version": version, "transport": "websocket"})
        if listening:
            device.listen()
        yield device
        microphone.cancel()
        device.link.deliver(None)
    assert device.faults == []
    assert device.speaking_since is None, "every tts start needs its tts stop"


@on_fake_clock
async def test_the_hello_holds_every_field_that_devices_need():
    async with a_device() as device:
        await until(0.01)
    (hello,) = device.link.of_type("hello")
    assert hello.pop("session_id").isalnum()
    audio = {"format": "opus", "sample_rate": 24000, "channels": 1, "frame_duration": 60}
    assert hello == {"type": "hello", "transport": "websocket", "audio_params": audio}


@pytest.mark.parametrize("version", [1, 2, 3])
@on_fake_clock
async def test_a_turn_in_auto_mode_keeps_the_order_and_loses_no_syllable(version):
    async with a_device("auto", version) as device:
        device.model.will_say("😢 That is a pity.")
        end = device.person.says("how is it outside?", at_s=1)
        await until(10)
    assert device.story == ["stt", "start", "llm", "sentence_start", "stop"]
    assert device.link.of_type("llm")[0]["emotion"] == "sad"
    assert not device.packets[0][1], "it opens with a silent frame"
    assert end < device.sounds[0] and len(device.sounds) >= 15
    assert device.stopped_at >= device.plays_until + 0.2 - 1e-6


@on_fake_clock
async def test_auto_mode_keeps_the_microphone_open_through_a_pause():
    async with a_device("auto") as device:
        end = device.person.says("I would like a", at_s=1)
        device.person.says("coffee.", at_s=end + 0.9)
        await until(10)
    assert [message["text"] for message in device.link.of_type("stt")] == ["I would like a coffee."]


@on_fake_clock
async def test_realtime_mode_hides_the_switch_to_speaking_in_the_pause():
    async with a_device("realtime") as device:
        device.person.says("tell me about the sea.", at_s=1)
        await until(10)
    assert device.story[:2] == ["start", "stt"]
    heard_at = next(at for at, m in device.link.sent if isinstance(m, dict) and m["type"] == "stt")
    assert device.sounds[0] == heard_at


@on_fake_clock
async def test_manual_mode_waits_for_the_button_however_long_the_pause():
    async with a_device("manual") as device:
        device.person.says("I would like a coffee.", at_s=1)
        end = device.person.says("with milk.", at_s=6)
        await until(end)
        assert device.story == []
        device.link.deliver({"type": "listen", "state": "stop"})
        await until(12)
    assert device.stored == [("I would like a coffee. with milk.", "Very well.")]


@on_fake_clock
async def test_a_long_reply_plays_without_a_gap_and_subtitles_keep_step():
    async with a_device() as device:
        device.model.will_say(f"{STORY} " * 8)
        device.person.says("tell me a story.", at_s=0)
        await until(55)
    starts = [start for start, _ in device.packets]
    assert np.allclose(np.diff(starts), 0.06) and len(starts) > 700
    last_subtitle_at = max(at for at, m in device.link.sent if isinstance(m, dict) and "text" in m)
    assert starts[-1] - last_subtitle_at < 3.5


@pytest.mark.parametrize("mode", ["auto", "realtime"])
@pytest.mark.parametrize("at_s", [1.3, 1.7, 3])
@on_fake_clock
async def test_an_abort_stops_the_device_and_no_sound_leaks_into_the_next_reply(mode, at_s):
    async with a_device(mode) as device:
        device.model.will_say(STORY, to="story")
        device.person.says("tell me a story.", at_s=0)
        await until(at_s)
        device.link.deliver({"type": "abort"})
        await until(at_s + 0.2)
        assert device.speaking_since is None
        end = device.person.says("what is a haiku?", at_s=6)
        await until(12)
    runs_on_s = 0.05 if mode == "realtime" else 0.4
    assert not [at for at in device.sounds if at_s + runs_on_s < at < end + 0.3]
    assert device.subtitles.endswith("Very well.") and "rocks" not in device.subtitles


@on_fake_clock
async def test_after_a_spoken_interruption_only_the_new_answer_is_heard():
    async with a_device("realtime") as device:
        device.model.will_say(STORY, to="story")
        device.person.says("tell me a story.", at_s=0)
        end = device.person.says("what is a haiku?", at_s=3)
        await until(12)
    assert not [at for at in device.sounds if 3.5 < at < end + 0.3]
    assert device.subtitles == "Once there was a fox. Very well."


@on_fake_clock
async def test_a_cough_leaves_a_realtime_device_listening():
    async with a_device("realtime") as device:
        device.person.coughs(at_s=1)
        await until(3)
    assert device.story == ["start", "stop"] and not device.sounds


@pytest.mark.parametrize("word", ["你好小智", "小爱同学", "Hi, ESP", "Hey Roro", "小美小美"])
@on_fake_clock
async def test_the_wake_word_and_its_burst_are_not_a_turn(word):
    async with a_device(listening=False) as device:
        await until(device.person.says(word, at_s=0) + 0.1)
        device.link.deliver({"type": "listen", "state": "detect", "text": word})
        device.listen()
        await until(5)
    assert device.story == []


@on_fake_clock
async def test_any_other_detected_text_is_typed_input():
    async with a_device(listening=False) as device:
        device.link.deliver({"type": "listen", "state": "detect", "text": "你好，今天几号"})
        await until(5)
    assert device.stored == [("你好，今天几号", "Very well.")]


@pytest.mark.parametrize(
    ("junk", "cause"),
    [
        ("{not json", "Invalid JSON"),
        ("[1]", "bad message"),
        ({"type": "listen", "state": "start", "mode": "psychic"}, "listen.mode"),
        ({"type": "hello", "audio_params": {"format": "pcm"}}, "opus"),
        (b"\xff\xff\xff", "Opus"),
        (b"", "empty"),
    ],
)
@on_fake_clock
async def test_bad_input_gets_one_alert_and_the_next_turn_works(junk, cause):
    async with a_device() as device:
        for _ in range(20):
            device.link.deliver(junk)
        device.link.deliver({"type": "iot", "states": []})
        device.person.says("what is a haiku?", at_s=1)
        await until(8)
    (alert,) = device.link.of_type("alert")
    assert cause in alert["message"] and alert["status"] and alert["emotion"]
    assert device.subtitles == "Very well."


@on_fake_clock
async def test_silence_closes_the_conversation_but_playing_is_not_silence():
    async with a_device() as device:
        device.model.will_say(f"{STORY} " * 12)
        device.person.says("tell me a story.", at_s=0)
        await until(200)
    assert device.plays_until > 65
    assert device.link.closed_at == pytest.approx(device.plays_until + 60, abs=1.5)


def test_every_emotion_has_a_face():
    assert set(FACES) == set(TAGS["emotion"])


@given(st.sampled_from([1, 2, 3]), st.binary(max_size=1500))
def test_framing_gives_back_the_packet(version, packet):
    assert Framing(version).unwrap(Framing(version).wrap(packet)) == packet


@given(st.sampled_from([2, 3]), st.binary(min_size=1, max_size=60), st.data())
def test_a_frame_that_is_cut_short_is_refused(version, packet, data):
    whole = Framing(version).wrap(packet)
    with pytest.raises(RoroError, match="framing"):
        Framing(version).unwrap(whole[: data.draw(st.integers(0, len(whole) - 1))])


def test_framing_has_the_firmwares_byte_layout():
    assert Framing(2).wrap(b"ab").hex() == "00020000" + "00000000" * 2 + "00000002" + "6162"
    assert Framing(3).wrap(b"ab").hex() == "00000002" + "6162"


@given(st.text())
def test_text_that_is_no_json_object_is_refused_with_a_reason(text):
    with pytest.raises(RoroError, match="bad message"):
        parse(MESSAGES, "[" + text)
