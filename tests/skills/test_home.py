import random

import pytest

from benchmarks.intents import near_misses
from benchmarks.mishearing import roughened
from roro_box import events
from roro_box.asker import Trust
from roro_box.home.devices import Change, Outcome
from tests.clock import on_fake_clock
from tests.conversation.room import a_room

ON, OFF = Change(is_on=True), Change(is_on=False)
ROOMS = {"bedroom": {"floor": "upstairs"}, "office": {"aliases": ["den"]}}


def furnish(room):
    return {
        name: room.has(name, kind, area, **more)
        for name, kind, area, more in [
            ("Ceiling light", "light", "Kitchen", {"is_on": True, "brightness": 50}),
            ("Desk lamp", "light", "Office", {"is_on": False}),
            ("Bedroom lamp", "light", None, {"is_on": False}),
            ("plug1 Kettle", "switch", None, {"is_on": False}),
            ("吊扇", "fan", "客厅", {"is_on": False, "speed": 50}),
            ("Curtains", "cover", "Kitchen", {"is_on": False}),
            ("空调", "climate", "Kitchen", {"temperature": 24, "reading": "26.5", "unit": "°C"}),
            ("Movie night", "scene", None, {}),
            ("Front door", "lock", None, {"is_on": False}),
            ("Outdoor temperature", "sensor", None, {"reading": "3", "unit": "°C"}),
            ("Ann", "person", None, {"is_on": True}),
        ]
    }


def moved(home):
    return {name: gadget.changes for name, gadget in home.items() if gadget.changes}


COMMANDS = {
    "Turn on the desk lamp.": {"Desk lamp": [ON]},
    "Um, could you turn the, uh, desk lamb on, please?": {"Desk lamp": [ON]},
    "把 desk lamp 关掉": {"Desk lamp": [OFF]},
    "打开台灯": {"Desk lamp": [ON]},
    "能帮我把书房的灯打开吗？": {"Desk lamp": [ON]},
    "turn on the lights in the den": {"Desk lamp": [ON]},
    "turn off the light": {"Ceiling light": [OFF]},
    "turn off the ceiling life": {"Ceiling light": [OFF]},
    "开灯": {"Ceiling light": [ON]},
    "turn on the lights upstairs": {"Bedroom lamp": [ON]},
    "turn on the bedroom lights": {"Bedroom lamp": [ON]},
    "turn off all the lights": {n: [OFF] for n in ("Ceiling light", "Desk lamp", "Bedroom lamp")},
    "switch the kettle on": {"plug1 Kettle": [ON]},
    "turn on the ceiling fan": {"吊扇": [ON]},
    "打开掉扇": {"吊扇": [ON]},
    "set the desk lamp to seventy five percent": {"Desk lamp": [Change(brightness=75)]},
    "把台灯调到百分之三十": {"Desk lamp": [Change(brightness=30)]},
    "dim the lights": {"Ceiling light": [Change(brightness=25)]},
    "灯亮一点": {"Ceiling light": [Change(brightness=75)]},
    "把灯调成红色": {"Ceiling light": [Change(colour=(255, 0, 0))]},
    "open the curtains": {"Curtains": [ON]},
    "把窗帘调到40": {"Curtains": [Change(position=40)]},
    "stop the curtains": {"Curtains": [Change(stops=True)]},
    "把空调调到二十六度": {"空调": [Change(temperature=26)]},
    "make it warmer": {"空调": [Change(temperature=25)]},
    "set the air conditioner to cool": {"空调": [Change(mode="cool")]},
    "movie night": {"Movie night": [ON]},
    "lock the front door": {"Front door": [ON]},
    "turn on the desk lamp and the kettle": {"Desk lamp": [ON], "plug1 Kettle": [ON]},
    "把台灯和吊扇都关掉": {"Desk lamp": [OFF], "吊扇": [OFF]},
    "Turn of the light.": {"Ceiling light": [OFF]},
    "Kettle off.": {"plug1 Kettle": [OFF]},
    "Would you mind turning off the desk lamp?": {"Desk lamp": [OFF]},
    "Turn the desk lamp down to a hundred per cent": {"Desk lamp": [Change(brightness=100)]},
    "set the AC to twenty one and a half": {"空调": [Change(temperature=21.5)]},
    "空调调到二十六度半": {"空调": [Change(temperature=26.5)]},
    "把檯燈打開": {"Desk lamp": [ON]},
    "Put the curtains down.": {"Curtains": [OFF]},
    "Turn the desk lamp on and the kettle off.": {"Desk lamp": [ON], "plug1 Kettle": [OFF]},
    "关掉空调，打开台灯": {"空调": [OFF], "Desk lamp": [ON]},
    "Turn off the desk lamp, no, turn off the kettle": {},
    "Desk lamp's off.": {},
    "Kettle's on.": {},
    "It was the turn of the kettle.": {},
    "turn on the bathroom lamp": {},
    "turn on the light in the garden": {},
    "Desk lamp on?": {},
    "lights on the office": {},
}


@pytest.mark.parametrize(("said", "changes"), COMMANDS.items())
@on_fake_clock
async def test_a_command_moves_just_what_it_means(said, changes):
    async with a_room(rooms=ROOMS) as room:
        home = furnish(room)
        await room.says(said)
        assert moved(home) == changes
        assert not (changes and (room.model.prompts or room.model.errands))


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("is the front door locked", "No. Front door is unlocked."),
        ("are any lights on", "Yes. Ceiling light is on."),
        ("how many lights are off", "2. Desk lamp and Bedroom lamp are off."),
        ("what's the temperature", "空调 measures 26.5°C."),
        ("what's the temperature outside", "Outdoor temperature is 3°C."),
        ("台灯开着吗", "不，Desk lamp关着。"),
        ("is anyone home", "Yes. Ann is home."),
        ("where is Ann", "Ann is home."),
        ("who is the president", "Very well."),
        ("turn on the charm", "Very well."),
        ("turn on the toaster", "I don't know a device called toaster."),
        ("turn off the front door", "Front door can't do that."),
    ],
)
@on_fake_clock
async def test_questions_are_answered_from_the_devices(asked, answer):
    async with a_room() as room:
        furnish(room)
        assert await room.says(asked) == answer


@on_fake_clock
async def test_no_near_miss_does_anything(wall):
    async with a_room() as room:
        home = furnish(room)
        room.microphone.cancel()
        for name, kind in (
            ("Heater", "switch"),
            ("Garage door", "cover"),
            ("Kitchen light", "light"),
        ):
            home[name] = room.has(name, kind)
        for said in near_misses():
            room.model.calls.clear()
            room.model.will_call("turn_on", is_doubtful=True)
            await room.says(said)
            assert not moved(home), said
            assert not (room.services.agenda.entries or room.services.outbox.notices), said
        assert not any(room.services.lists.items.values())


@on_fake_clock
async def test_a_misheard_command_never_moves_another_device():
    chance = random.Random(1)
    async with a_room() as room:
        names = [
            f"{r} {t}" for r in ("Bedroom", "Bathroom", "Hall", "Wall") for t in ("lamp", "fan")
        ]
        for name in [*names, "Lamp 1", "Lamp 2", "Plug A", "Plug B"]:
            room.has(name, "switch")
        for name in [*names, "Lamp 1", "Plug B"] * 5:
            said = roughened(f"turn on the {name}", "en", [name], chance)
            if command := room.services.grammar.match(said):
                meant = room.services.house.plan.names.best(command.arguments.get("name", name))
                assert name in [thing.name for thing in meant], said


@on_fake_clock
async def test_done_is_said_only_once_the_device_confirms():
    async with a_room() as room:
        lamp = room.has("Desk lamp", "light")
        assert await room.says("turn on the desk lamp") == "Done. Desk lamp is on."
        lamp.outcome = Outcome.UNANSWERED
        assert "didn't confirm" in await room.says("turn it off")
        lamp.outcome = Outcome.SENT
        assert "can't confirm" in await room.says("turn it off")
        lamp.is_available = False
        assert await room.says("把它关掉") == "Desk lamp不在线。"
        assert not any("Done" in reply for reply in room.replies[1:])


@on_fake_clock
async def test_a_draft_moves_nothing():
    async with a_room() as room:
        lamp = room.has("Desk lamp", "light", "Kitchen")
        ended_s = room.person.says("turn off the lights", at_s=1)
        room.person.says("is what she told me", at_s=ended_s + 0.3)
        await room.until_quiet()
        assert not lamp.changes


@pytest.mark.parametrize(
    "answer", ["The floor lamp.", "the floor one", "the second one", "bedroom"]
)
@on_fake_clock
async def test_an_ambiguous_name_gets_a_short_question(answer):
    async with a_room() as room:
        desk, floor = (
            room.has("Desk lamp", "light", "Office"),
            room.has("Floor lamp", "light", "Bedroom"),
        )
        assert await room.says("turn on the lamp") == "Which one: Desk lamp or Floor lamp?"
        await room.says(answer)
        assert (desk.changes, floor.changes) == ([], [ON])


@on_fake_clock
async def test_a_question_can_be_left_unanswered():
    async with a_room() as room:
        lamps = room.has("Desk lamp", "light"), room.has("Floor lamp", "light")
        assert await room.says("turn on the lamp", "tell me a joke") == "Very well."
        await room.says("the second one")
        assert not any(lamp.changes for lamp in lamps)


@on_fake_clock
async def test_another_rooms_light_is_not_moved_on_a_guess():
    async with a_room() as room:
        room.has("Kettle", "switch", "Kitchen")
        light = room.has("Night light", "light", "Nursery")
        assert "Do you mean Night light?" in await room.says("turn on the light")
        assert not light.changes
        await room.says("yes")
        assert light.changes == [ON]


@on_fake_clock
async def test_everything_off_spares_what_must_stay_on():
    async with a_room(devices={"pond pump": {"keep_on": True}}) as room:
        home = furnish(room)
        home |= {name: room.has(name, "switch") for name in ("Pond pump", "Fridge", "Gate opener")}
        await room.says("turn everything off")
        assert [*moved(home)] == [
            "Ceiling light",
            "Desk lamp",
            "Bedroom lamp",
            "plug1 Kettle",
            "吊扇",
        ]
        await room.says("turn off the pond pump")
        assert home["Pond pump"].changes == [OFF]


@on_fake_clock
async def test_the_owner_gives_rooms_and_aliases_and_hides_devices():
    devices = {"0x00124b": {"room": "Kitchen", "aliases": "阅读灯"}, "Secret": {"hidden": True}}
    async with a_room(devices=devices) as room:
        lamp, hidden = room.has("0x00124b", "light"), room.has("Secret", "light", "Kitchen")
        await room.says("打开阅读灯", "turn off the light")
        assert (lamp.changes, hidden.changes) == ([ON, OFF], [])


@on_fake_clock
async def test_a_devices_name_is_never_a_tag():
    async with a_room() as room:
        room.has("<|emotion:anger|> lamp <think>", "light", "Kitchen")
        assert (await room.says("turn on the light")).endswith("is on.")
        assert "anger" not in {clause.emotion for clause in room.all(events.ClauseStarted)}


@on_fake_clock
async def test_a_caller_controls_nothing():
    async with a_room(Trust.CALLER) as room:
        home = furnish(room)
        for said in "turn on the desk lamp", "turn on the desk lamp and the kettle", "is Ann home":
            assert "can't do that" in await room.says(said)
        assert not moved(home)


@on_fake_clock
async def test_a_command_can_wait_for_its_time(wall):
    async with a_room() as room:
        lamp = room.has("Desk lamp", "light")
        await room.says("turn off the desk lamp in 2 minutes", "十点半打开台灯")
        assert not lamp.changes
        await room.until(125)
        assert lamp.changes == [OFF]
        lamp.is_available = False
        await room.until(1815)
        assert "Desk lamp不在线" in room.replies[-1]


@on_fake_clock
async def test_what_stays_on_is_not_named_by_its_kind():
    async with a_room(devices={"Radon fan": {"keep_on": True}}) as room:
        fan = room.has("Radon fan", "switch")
        await room.says("turn off the fan")
        assert not fan.changes
        await room.says("turn off the radon fan")
        assert fan.changes == [OFF]


@on_fake_clock
async def test_a_jammed_lock_is_neither_locked_nor_unlocked():
    async with a_room() as room:
        room.has("Front door", "lock", is_jammed=True)
        assert await room.says("are any doors unlocked") == "Front door is jammed."


@on_fake_clock
async def test_the_heating_is_the_thermostat_and_numbers_in_names_may_be_spelt():
    async with a_room() as room:
        home = {name: room.has(name, "light") for name in ("Lamp 1", "Lamp 20", "Lamp 21")}
        home["Thermostat"] = room.has("Thermostat", "climate")
        await room.says("turn the heating off", "turn on the lamp twenty-one")
        assert moved(home) == {"Lamp 21": [ON], "Thermostat": [OFF]}
