"""A satellite's own parts, by voice and through the model."""

import asyncio
import math

import pytest
from software_satellite.mcp_server import Tool

from tests.clock import on_fake_clock
from tests.firmware.bench import a_home, a_satellite

WAVE = "can you wave your flag?"


def fit(satellite, *names):
    satellite.device.mcp.tools += [
        Tool(name, "A board's own tool.", lambda: True) for name in names
    ]


def offered(house):
    return {offer.name for errand in house.model.errands for offer in errand.offers}


def called(satellite):
    return [call.name for call in satellite.record.calls]


@pytest.mark.parametrize(
    ("words", "part", "value"),
    [
        ("set the volume to 4", "volume", 40),
        ("turn the volume up", "volume", 80),
        ("音量调到百分之三十", "volume", 30),
        ("小声一点", "volume", 60),
        ("set the screen brightness to 30 percent", "brightness", 30),
        ("dim the screen", "brightness", 55),
        ("把屏幕亮度调到百分之五十", "brightness", 50),
        ("屏幕亮一点", "brightness", 95),
        ("turn on your lamp", "is_lamp_on", True),
        ("turn on the light", "is_lamp_on", True),
        ("打开你的灯", "is_lamp_on", True),
        ("开灯", "is_lamp_on", True),
    ],
)
@on_fake_clock
async def test_a_part_is_set_by_voice(words, part, value):
    async with a_satellite() as hall:
        await hall.asks(words)
    assert getattr(hall.device.hardware, part) == value
    assert not hall.house.model.prompts and not hall.record.texts("note")


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("what's the volume?", "7"),
        ("what's your battery level?", "80%"),
        ("你还有多少电", "80%"),
        ("how's the Wi-Fi signal?", "strong"),
        ("WiFi信号怎么样", "很好"),
    ],
)
@on_fake_clock
async def test_a_part_is_read_by_voice(words, reply):
    async with a_satellite() as hall:
        assert reply in await hall.asks(words)


@pytest.mark.parametrize("words", ["what do you see?", "你看到了什么"])
@on_fake_clock
async def test_the_camera_is_used_by_voice(words):
    async with a_satellite() as hall:
        hall.house.model.sees = True
        assert await hall.asks(words) == "Very well."
    assert len(hall.house.model.prompts[0].pictures) == 1


@pytest.mark.parametrize(
    ("board", "words", "reply"),
    [
        ({"has_screen": False}, "dim the screen", "don't have that"),
        ({"has_battery": False}, "你还有多少电", "没有这个"),
        ({"has_lamp": False}, "turn on your lamp", "don't have that"),
        ({"has_camera": False}, "what do you see?", "no camera"),
        ({"firmware": "1.6.2"}, "what's your battery level?", "don't have that"),
    ],
)
@on_fake_clock
async def test_a_device_without_the_part_says_so(board, words, reply):
    async with a_satellite(**board) as hall:
        assert reply in await hall.asks(words)


@pytest.mark.parametrize("method", ["initialize", "tools/list", "tools/call"])
@on_fake_clock
async def test_a_silent_device_is_reported_and_can_still_talk(method):
    async with a_satellite(listening=False) as hall:
        hall.device.mcp.late_s[method] = math.inf
        await hall.device.wake()
        assert "didn't answer" in await hall.asks("turn on your lamp")
        assert await hall.asks("what is a haiku?") == "Very well."


@pytest.mark.parametrize(
    "result",
    [
        '"result":7',
        '"result":{"content":"x"}',
        '"result":{"content":[{"text":"[["}]}',
        '"result":{"content":[{"text":"{\\"battery\\":{\\"level\\":true}}"}]}',
        '"result":{"content":[{"text":"{\\"battery\\":{\\"level\\":-4000}}"}]}',
        '"error":{"message":"an "unescaped" text"}',
    ],
)
@on_fake_clock
async def test_rubbish_from_a_device_is_not_read_out(result):
    async def answer(request):
        return f'{{"jsonrpc":"2.0","id":{request["id"]},{result}}}', 0

    async with a_satellite() as hall:
        await asyncio.sleep(0.1)
        hall.device.mcp.answer = answer
        reply = await hall.asks("what's your battery level?")
        assert "battery" not in reply and "went wrong" not in reply
        assert await hall.asks("what is a haiku?") == "Very well."


@on_fake_clock
async def test_a_tool_on_the_last_page_reaches_the_model():
    async with a_satellite(listening=False, page_bytes=600) as hall:
        fit(hall, "self.flag.wave_preset")
        await hall.device.wake()
        hall.house.model.will_call("self_flag_wave_preset")
        await hall.asks(WAVE)
    methods = [message["payload"]["method"] for message in hall.links[0].of_type("mcp")]
    assert methods.count("tools/list") > 2 and called(hall) == ["self.flag.wave_preset"]


@pytest.mark.parametrize(
    "name", ["self.system.reconfigure_wifi", "self.reboot", "self.screen.get_info"]
)
@on_fake_clock
async def test_a_tool_for_the_owner_is_neither_offered_nor_called(name):
    async with a_satellite(listening=False) as hall:
        listing = hall.device.mcp._page
        hall.device.mcp._page = lambda cursor, _: listing(cursor, True)  # a careless board
        await hall.device.wake()
        hall.house.model.will_call(name.replace(".", "_"))
        await hall.asks("please reset the system, reboot, reconfigure wifi and get the screen info")
        assert hall.device.is_connected
        session = await hall.house.services.session(f"satellite/paired/{hall.device.board.mac}")
        with pytest.raises(Exception, match="couldn't do that"):
            await session.satellite.call(name, {}, "en")
    assert offered(hall.house) and name.replace(".", "_") not in offered(hall.house)
    assert not called(hall)


@on_fake_clock
async def test_one_satellites_tools_are_never_offered_in_another_room():
    async with (
        a_home() as house,
        a_satellite(house) as hall,
        a_satellite(house, room="study", listening=False) as study,
    ):
        fit(study, "self.flag.wave")
        await study.device.wake()
        house.model.will_call("self_flag_wave")
        await hall.asks(WAVE)
        await hall.asks("set the volume to 2")
        assert "self_flag_wave" not in offered(house) and not called(study)
        await study.device.type(WAVE)
        await study.device.answered()
    assert called(study) == ["self.flag.wave"] and hall.device.hardware.volume == 20
