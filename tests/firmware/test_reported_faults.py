"""The faults that owners of these devices report against other servers, each by its number."""

import asyncio
import gc
import math
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from software_satellite.board import Flash
from software_satellite.device import Device, State
from software_satellite.network import RealNetwork
from typer.testing import CliRunner

from roro_box.audio.samples import silence
from roro_box.channels.satellite.channel import SatelliteChannel
from roro_box.cli import app
from roro_box.conversation import lines
from roro_box.outbox import Audience, Kind, Notice
from roro_box.skills.planning import NO_SPEAKER, ON_THE_BOX
from tests.channels.wire import until
from tests.clock import now, on_fake_clock
from tests.conversation.test_own_voice import Espeak
from tests.fakes import PACKET_S, seconds_to_say
from tests.firmware.bench import a_home, a_satellite, loud_s
from tests.web.box import a_box

STORY = "Once there was a fox. She lived by the sea. Every day she swam out to the rocks."
QUESTION, ANSWER = "what is a haiku?", "Very well."
MESSAGE = "Dinner is on the table, and it is getting cold, so do come down."

in_both_modes = pytest.mark.parametrize("mode", ["auto", "realtime"])


def slow_down(voice, wait_s):
    """`wait_s` gives the time that a text takes to make."""
    speak = voice.speak

    async def slowly(phrase, job):
        await asyncio.sleep(wait_s(phrase.text))
        async for sound in speak(phrase, job):
            yield sound

    voice.speak = slowly


def assert_heard_whole(hall, text):
    assert hall.subtitles == text
    assert hall.heard_s == pytest.approx(seconds_to_say(text), abs=0.025 * text.count("."))
    assert not hall.record.texts("dropped") and not hall.record.texts("note")


def post_message(house):
    house.services.outbox.post(Notice(Kind.MESSAGE, MESSAGE, MESSAGE, "en", "hall"))


@asynccontextmanager
async def booted(box, ota_url=None):
    """A new device on the real routes, approved by the code that it reads aloud."""
    flash = Flash(ota_url or str(box.http.make_url("/xiaozhi/ota/")))
    async with Device(RealNetwork(), flash) as new:
        await box.admin("POST", "/api/satellites", code=await new.pairing_code(), room="hall")
    async with Device(RealNetwork(), flash, new.board) as device:  # sooner than its next poll
        await device.ready()
        yield device


# 1
@pytest.mark.parametrize("framing", [1, 2, 3])
@in_both_modes
@on_fake_clock
async def test_the_first_syllable_is_heard_in_every_framing(mode, framing):
    async with a_satellite(mode=mode, framing=framing, switch_s=0.12) as hall:
        await hall.asks(QUESTION)
    assert hall.record.texts("stt") == [QUESTION]
    assert_heard_whole(hall, ANSWER)


# 1
@pytest.mark.parametrize("late", ["Yes", "fox"], ids=["first sentence", "second sentence"])
@pytest.mark.parametrize("wait_s", [3, 17])
@in_both_modes
@on_fake_clock
async def test_the_first_syllable_is_heard_after_a_long_wait(mode, wait_s, late):
    async with a_satellite(mode=mode) as hall:
        hall.house.model.will_say(reply := "Yes indeed. Once there was a fox.")
        slow_down(hall.house.voice, lambda text: wait_s * (late in text))
        await hall.asks(QUESTION)
    assert_heard_whole(hall, reply)


# 2
@pytest.mark.parametrize("firmware", ["1.6.2", "2.2.1", "2.4.2"])
@on_fake_clock
async def test_the_last_syllable_is_heard(firmware):
    async with a_satellite(firmware=firmware) as hall:
        hall.house.model.will_say(STORY)
        await hall.asks(QUESTION)
        assert now() >= hall.record.sounds[-1] + 0.2
    assert_heard_whole(hall, STORY)


# 2
@on_fake_clock
async def test_the_last_syllable_of_a_goodbye_is_heard_before_the_socket_closes():
    async with a_satellite() as hall:
        farewell = await hall.asks("that's all")
        await hall.device.until(lambda: not hall.device.is_connected, 2)
    assert_heard_whole(hall, farewell)


# 3
@on_fake_clock
async def test_a_long_reply_plays_without_stutter_or_drift_on_a_busy_box():
    async with a_satellite(firmware="1.6.2") as hall:  # the shortest queue
        hall.house.model.will_say(reply := " ".join([STORY] * 8))
        slow_down(hall.house.voice, lambda text: 0.4 * seconds_to_say(text))
        asking = asyncio.create_task(hall.asks("tell me a story."))
        while not asking.done():
            await asyncio.sleep(0.7)
            asyncio.get_running_loop()._jumping.now += 0.15  # the loop gets no processor
    assert_heard_whole(hall, reply)
    assert not hall.record.gaps
    last_sentence_at_s = hall.record.sounds[-1] - seconds_to_say(hall.house.voice.phrases[-1].text)
    assert hall.record.of("subtitle")[-1].at_s == pytest.approx(last_sentence_at_s, abs=0.5)


# 4
@in_both_modes
@on_fake_clock
async def test_roro_never_takes_its_own_voice_for_the_users(mode):
    async with a_satellite(mode=mode) as hall:
        house, played = hall.house, hall.record.played
        house.services.engines = replace(house.services.engines, voice=Espeak())
        house.model.will_say(STORY)
        house.person.says("she lived by the sea", at_s=0, lasting_s=60)  # for the recogniser
        hall.microphone.cancel()
        await hall.device.type("tell me a story.")
        for _ in range(300):  # it hears its loudspeaker, and cancels nothing
            await asyncio.sleep(PACKET_S)
            echo = [p.sound for p in played[-9:] if p.at_s <= now() - 0.15 < p.end_s]
            hall.device.hear(echo[0].at(16_000) / 2 if echo else silence(PACKET_S, 16_000))
    assert hall.subtitles == STORY
    assert hall.house.stored == [("tell me a story.", STORY)]


# 5
@pytest.mark.parametrize("after_s", [0, 0.1, 0.8, 2.5])
@in_both_modes
@on_fake_clock
async def test_an_abort_ends_the_whole_turn(mode, after_s):
    async with a_satellite(mode=mode) as hall:
        hall.house.model.will_say(STORY, to="story")
        slow_down(hall.house.voice, lambda text: 0.7)
        hall.house.person.says("tell me a story.", at_s=0.5)
        await hall.device.until(lambda: hall.device.state is State.SPEAKING)
        await asyncio.sleep(after_s)
        await hall.device.press_button()
        await until((pressed_s := now()) + 10)
        assert hall.device.state is State.LISTENING
        assert not hall.sounds_between(pressed_s + (0.4 if mode == "auto" else 0.11), now())
        assert await hall.asks(QUESTION) == ANSWER


# 5
@on_fake_clock
async def test_a_late_tool_result_does_not_revive_an_aborted_turn():
    async with a_satellite() as hall:
        hall.device.mcp.late_s["self.get_device_status"] = 1.5
        hall.house.person.says("what's your battery level?", at_s=0.5)
        await hall.device.until(lambda: hall.record.calls)
        await hall.device.press_button()
        await until(15)
        assert hall.device.state is State.LISTENING
    assert not hall.record.sounds and not hall.subtitles


# 6
@pytest.mark.parametrize("at_s", [4.0, 4.33, 4.71])
@pytest.mark.parametrize(
    ("mode", "by"),
    [("realtime", "speech"), ("realtime", "talk key"), ("auto", "talk key"), ("auto", "wake word")],
)
@on_fake_clock
async def test_after_a_barge_in_only_the_new_answer_is_heard_with_no_blip(mode, by, at_s):
    async with a_satellite(mode=mode) as hall:
        hall.house.model.will_say(STORY, to="story")
        hall.house.person.says("tell me a story.", at_s=0.5)
        await until(at_s)
        if by != "speech":
            await (hall.device.wake() if by == "wake word" else hall.device.hold_talk_key())
        await until(hall.house.person.says(QUESTION, at_s + 0.5 * (by != "speech")))
        if by == "talk key":
            assert hall.device.state is State.LISTENING
            await hall.device.release_talk_key()
        assert not hall.sounds_between(at_s + 0.55, now())
        hall.record.played.clear()
        await until(20)
    assert hall.record.texts("stt") == ["tell me a story.", QUESTION]
    assert hall.subtitles.endswith(ANSWER) and "rocks" not in hall.subtitles
    assert hall.record.sounds[0] >= hall.record.of("subtitle")[-1].at_s
    assert hall.record.sounds[-1] - hall.record.sounds[0] < seconds_to_say(ANSWER) + 0.05
    assert hall.heard_s == pytest.approx(seconds_to_say(ANSWER), abs=0.025)


# 7
@pytest.mark.parametrize("fault", ["voice", "model", "recogniser", "punctuation", "nothing"])
@in_both_modes
@on_fake_clock
async def test_every_tts_start_gets_its_tts_stop(mode, fault):
    async with a_satellite(mode=mode) as hall:
        house, error = hall.house, RuntimeError("broken")
        house.voice.failure = error if fault == "voice" else None
        house.person.failure = error if fault == "recogniser" else None
        replies = {"model": error, "punctuation": "... !?", "nothing": ""}
        house.model.will_say(replies.get(fault, STORY), to="story")
        house.person.says("tell me a story.", at_s=0.5)
        await until(12)
        assert hall.device.state is State.LISTENING
        house.voice.failure = None
        assert await hall.asks(QUESTION) == ANSWER


# 8
@pytest.mark.parametrize("has_small_chip", [False, True])
@on_fake_clock
async def test_a_command_right_after_the_wake_word_is_heard_from_its_first_syllable(has_small_chip):
    async with a_satellite(has_small_chip=has_small_chip) as hall:
        person, listen, voiced_s = hall.house.person, hall.house.person.listen, []

        def measuring(hints):
            final = (transcription := listen(hints)).final

            async def measured(audio):
                voiced_s.append(loud_s(audio, 16_000))
                return await final(audio)

            transcription.final = measured
            return transcription

        person.listen = measuring
        await until(1)  # a codec that has never heard silence takes a steady tone for noise
        await hall.device.press_button()
        await until(person.says("你好小智", at_s=3))
        await hall.device.wake()
        person.says(QUESTION, at_s=now() + 0.12)  # the device itself sends nothing sooner
        await hall.device.answered()
    assert hall.record.texts("stt") == [QUESTION]
    assert voiced_s == [pytest.approx(seconds_to_say(QUESTION), abs=0.02)]


# 8
@pytest.mark.parametrize("after_s", [0.15, 1, 2.5])
@in_both_modes
@on_fake_clock
async def test_a_waiting_message_never_eats_the_command_after_the_wake_word(mode, after_s):
    async with a_home() as house, a_satellite(house, mode=mode, listening=False) as hall:
        post_message(house)
        await until(5)
        await hall.device.wake()
        house.person.says(QUESTION, at_s=now() + after_s)
        await until(25)
    assert hall.record.texts("stt") == [QUESTION]
    assert hall.subtitles == f"{ANSWER} {MESSAGE}"


# 9
@in_both_modes
@on_fake_clock
async def test_a_pause_inside_a_sentence_gives_one_answer(mode):
    async with a_satellite(mode=mode) as hall:
        end_s = hall.house.person.says("I would like a", at_s=1)
        hall.house.person.says("coffee.", at_s=end_s + 0.9)
        await until(10)
    assert hall.house.stored == [("I would like a coffee.", ANSWER)]
    assert_heard_whole(hall, ANSWER)


# 10. That the daemon loads no model for a connection is in test_satellites_daemon.py.
@on_fake_clock
async def test_the_first_wake_is_as_quick_as_later_ones():
    async with a_satellite(listening=False) as hall:
        hall.house.model.warm = lambda prompt, job: asyncio.sleep(20)
        hall.device.mcp.late_s["initialize"] = 8
        waits_s = []
        for woken_s in 0, 12, 24:
            await until(woken_s)
            await hall.device.wake()
            assert now() == pytest.approx(woken_s) and hall.device.state is State.LISTENING
            await hall.asks(QUESTION)
            waits_s.append(hall.sounds_between(woken_s, now())[0] - woken_s)
            await hall.device.press_button()
    assert waits_s[0] <= min(waits_s) + PACKET_S


# 11
async def test_devices_are_given_the_lan_address_and_a_browser_shows_it():
    """The device only stores the address; nothing here connects to it."""
    async with a_box(server={"lan_address": "192.0.2.20:9000"}) as box, booted(box) as device:
        page = await (await box.http.get("/xiaozhi/ota/")).text()
    assert device.flash.websocket["url"] == "ws://192.0.2.20:9000/ws/xiaozhi"
    assert device.flash.websocket["url"] in page and "http://192.0.2.20:9000/xiaozhi/ota/" in page


# 12
async def test_an_owner_can_point_a_device_at_the_box_without_its_set_up_page(tmp_path):
    stored = {}

    async def submit(request):
        stored.update(await request.json())
        return web.json_response({"success": True})

    hotspot = web.Application()  # it has no page at all
    hotspot.add_routes(
        [web.post(path, submit) for path in ("/advanced/submit", "/submit", "/exit")]
    )
    async with TestServer(hotspot, host="127.0.0.1") as server, a_box() as box:
        words = ["satellites", "provision", "--ssid", "home", "--data-dir", str(tmp_path)]
        words += ["--box", f"192.0.2.20:{box.http.port}", "--device", str(server.make_url(""))]
        result = await asyncio.to_thread(CliRunner().invoke, app, words, input="secret\n")
        assert result.exit_code == 0 and (stored["ssid"], stored["password"]) == ("home", "secret")
        assert stored["ota_url"].startswith("http://192.0.2.20:")
        async with booted(box, stored["ota_url"].replace("192.0.2.20", "127.0.0.1")) as device:
            await device.wake()
            assert device.state is State.LISTENING and device.flash.mqtt == {"endpoint": ""}


# 13
@pytest.mark.parametrize(("late_s", "outcome"), [(6, "80%"), (math.inf, "didn't answer")])
@in_both_modes
@on_fake_clock
async def test_a_slow_tool_neither_freezes_the_conversation_nor_ends_it(mode, late_s, outcome):
    async with a_satellite(mode=mode) as hall:
        hall.device.mcp.late_s["self.get_device_status"] = late_s
        reply = await hall.asks("what's your battery level?")
        assert reply.startswith(lines.ONE_MOMENT["en"].strip()) and outcome in reply
        assert hall.record.sounds[0] < hall.record.calls[0].at_s + 2.5
        assert await hall.asks(QUESTION) == ANSWER
    assert not hall.record.texts("dropped")


# 13
async def test_the_camera_works_on_the_first_try_after_boot():
    async with a_box() as box, booted(box) as device:
        box.house.model.sees = True
        await device.type("what do you see?")
        await device.until(lambda: device.record.texts("subtitle"))
    assert device.record.texts("subtitle") == [ANSWER]
    assert len(box.house.model.prompts[0].pictures) == 1


# 14. Real sockets, descriptors and memory are in test_satellites_daemon.py.
@on_fake_clock
async def test_reconnects_and_power_cuts_leave_nothing_behind():
    async with a_home() as house:
        house.model.will_say(STORY)
        tasks = asyncio.all_tasks()
        for number in range(200):
            async with a_satellite(house, mac="02:00:00:00:00:01", decodes=False) as hall:
                await hall.device.type("tell me a story.")
                await asyncio.sleep(number % 5 * 0.07)
                if number % 40 == 0:
                    hall.device.cut_power()
                    await hall.device.until(lambda link=hall.links[0]: link.closed_at, 70)
        await asyncio.sleep(1)
        assert asyncio.all_tasks() == tasks and not house.services.outbox.audiences
    del hall
    gc.collect()
    channels = [kept for kept in gc.get_objects() if type(kept) is SatelliteChannel]
    assert not [channel for channel in channels if channel._services is house.services]


# 15
@on_fake_clock
async def test_memory_is_saved_turn_by_turn():
    async with a_satellite() as hall:
        await hall.asks(QUESTION)
        assert hall.device.is_connected and hall.house.stored == [(QUESTION, ANSWER)]


# 16
@pytest.mark.parametrize("stories", [0, 12])
@on_fake_clock
async def test_silence_closes_the_conversation_quietly_and_playing_is_not_silence(stories):
    async with a_satellite() as hall:
        if stories:
            hall.house.model.will_say(" ".join([STORY] * stories))
            hall.house.person.says("tell me a story.", at_s=0.5)
        await hall.device.until(lambda: hall.device.state is State.IDLE, 200)
        assert now() == pytest.approx(max(hall.record.sounds, default=0) + 60, abs=1.5)
    assert hall.subtitles == " ".join([STORY] * stories) and not hall.record.texts("alert")


# 17
@on_fake_clock
async def test_a_reminder_for_an_idle_device_is_kept_and_spoken_later(wall):
    async with a_home() as house, a_satellite(house) as hall:
        await hall.asks("remind me to feed the cat in 2 minutes")
        await hall.device.press_button()
        hall.record.events.clear()
        await until(180)
        assert house.store.db.table("outbox").count == 1 and not hall.subtitles
        await hall.device.wake()
        await hall.device.answered()
        assert "feed the cat" in hall.subtitles and not house.store.db.table("outbox").count


# 17
@on_fake_clock
async def test_a_message_for_an_idle_device_is_never_reported_as_delivered(wall):
    async with (
        a_home() as house,
        a_satellite(house) as hall,
        a_satellite(house, room="study", listening=False) as study,
    ):
        assert "can't reach" in await hall.asks("tell the study that dinner is ready")
        await study.device.wake()
        await study.device.answered()
    assert "dinner is ready" in study.subtitles


# 17
@pytest.mark.parametrize("has_speaker", [True, False])
@on_fake_clock
async def test_an_alarm_set_on_a_satellite_says_where_it_will_ring(wall, has_speaker):
    async with a_home() as house, a_satellite(house) as hall:
        speaker = Audience("speaker", "home", True, False, lambda: has_speaker, lambda: True)
        house.services.outbox.audiences.append(speaker)
        reply = await hall.asks("wake me up at 7")
    assert reply.endswith((ON_THE_BOX if has_speaker else NO_SPEAKER)["en"].strip())


# 17
@pytest.mark.parametrize("cut_s", [-3, -0.1, 1.5], ids=["long before", "just before", "during"])
@pytest.mark.parametrize("mode", ["auto", "realtime", "manual"])
@on_fake_clock
async def test_a_message_is_not_delivered_to_a_device_that_has_lost_power(mode, cut_s):
    async with a_home() as house:
        async with a_satellite(house, mode=mode.replace("manual", "auto"), listening=False) as hall:
            await (hall.device.hold_talk_key() if mode == "manual" else hall.device.wake())
            await until(1)
            if mode == "manual":
                await hall.device.release_talk_key()
            asyncio.get_running_loop().call_at(10 + cut_s, hall.device.cut_power)
            await until(10)
            post_message(house)
            await until(30)
            assert house.services.outbox.notices
        async with a_satellite(house) as hall:
            await hall.device.answered()
        assert hall.subtitles == MESSAGE and not house.services.outbox.notices


# 17
@on_fake_clock
async def test_a_message_is_said_again_after_the_network_has_stalled():
    async with a_home() as house, a_satellite(house) as hall:
        round_trip = hall.links[0].round_trip

        async def stalled():
            await until(max(now(), 8))
            await round_trip()

        hall.links[0].round_trip = stalled
        post_message(house)
        await hall.device.answered()
        assert hall.record.sounds[0] > 8 and not house.services.outbox.notices
    assert hall.subtitles == MESSAGE


# 17
@on_fake_clock
async def test_a_message_is_not_delivered_if_the_power_fails_in_its_last_second():
    async with a_home() as house, a_satellite(house) as hall:
        post_message(house)
        await hall.device.until(lambda: len(hall.record.sounds) * PACKET_S > 4)
        hall.device.cut_power()
        await until(30)
        assert house.services.outbox.notices


# 17
async def test_a_device_answers_the_pings_of_a_message_over_a_real_socket():
    async with a_box() as box, booted(box) as device:
        await device.wake()
        box.house.services.outbox.post(Notice(Kind.MESSAGE, "Hello.", "Hello.", "en", "hall"))
        await device.until(lambda: not box.house.services.outbox.notices)
    assert device.record.texts("subtitle") == ["Hello."]
