"""The channel's messages. What a listener would notice is in firmware/test_reported_faults.py."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roro_box.channels.link import parse
from roro_box.channels.satellite.channel import MESSAGES
from roro_box.channels.satellite.faces import FACES
from roro_box.channels.satellite.framing import Framing
from roro_box.errors import RoroError
from roro_box.speech.tags import TAGS
from tests.channels.wire import until
from tests.clock import on_fake_clock
from tests.firmware.bench import a_satellite


def story(hall):
    """The text messages, in short."""
    return [m.get("state", m["type"]) for m in hall.links[0].of_type("stt", "tts", "llm", "alert")]


@on_fake_clock
async def test_the_hello_holds_every_field_that_devices_need():
    async with a_satellite() as hall:
        (hello,) = hall.links[0].of_type("hello")
    assert hello.pop("session_id").isalnum()
    audio = {"format": "opus", "sample_rate": 24000, "channels": 1, "frame_duration": 60}
    assert hello == {"type": "hello", "transport": "websocket", "audio_params": audio}


@on_fake_clock
async def test_a_turn_keeps_the_order_of_messages_and_shows_a_face():
    async with a_satellite() as hall:
        hall.house.model.will_say("😢 That is a pity.")
        await hall.asks("what is a haiku?")
    assert story(hall) == ["stt", "start", "llm", "sentence_start", "stop"]
    assert hall.record.texts("face") == ["sad"]


@on_fake_clock
async def test_realtime_mode_hides_the_switch_to_speaking_in_the_pause():
    async with a_satellite(mode="realtime") as hall:
        await hall.asks("tell me about the sea.")
    assert story(hall)[:2] == ["start", "stt"]
    assert hall.record.sounds[0] == pytest.approx(hall.record.of("stt")[0].at_s, abs=0.02)


@on_fake_clock
async def test_manual_mode_waits_for_the_button_however_long_the_pause():
    async with a_satellite(listening=False) as hall:
        await hall.device.hold_talk_key()
        hall.house.person.says("I would like a coffee.", at_s=1)
        await until(hall.house.person.says("with milk.", at_s=6))
        assert story(hall) == []
        await hall.device.release_talk_key()
        await hall.device.answered()
    assert hall.house.stored == [("I would like a coffee. with milk.", "Very well.")]


@on_fake_clock
async def test_a_cough_leaves_a_realtime_device_listening():
    async with a_satellite(mode="realtime") as hall:
        hall.house.person.coughs(at_s=1)
        await until(3)
    assert story(hall) == ["start", "stop"] and not hall.record.sounds


@pytest.mark.parametrize("word", ["你好小智", "小爱同学", "Hi, ESP", "Hey Roro", "小美小美"])
@on_fake_clock
async def test_the_wake_word_and_its_burst_are_not_a_turn(word):
    async with a_satellite(listening=False, wake_word=word) as hall:
        await until(hall.house.person.says(word, at_s=0) + 0.1)
        await hall.device.wake()
        await until(5)
    assert story(hall) == []


@on_fake_clock
async def test_any_other_detected_text_is_typed_input():
    async with a_satellite(listening=False) as hall:
        await hall.device.type("你好，讲个故事")
        await hall.device.answered()
    assert hall.house.stored == [("你好，讲个故事", "Very well.")]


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
    async with a_satellite() as hall:
        for _ in range(20):
            hall.links[0].deliver(junk)
        hall.links[0].deliver({"type": "iot", "states": []})
        assert await hall.asks("what is a haiku?") == "Very well."
    (alert,) = hall.record.texts("alert")
    assert cause in alert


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
