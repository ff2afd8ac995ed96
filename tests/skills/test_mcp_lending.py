import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from roro_box.asker import Asker, Trust
from roro_box.skills.mcp import guard, lending
from roro_box.skills.mcp.cues import cues_for
from roro_box.skills.mcp.lending import Lender, Offer
from roro_box.skills.mcp.names import lent_name
from roro_box.skills.mcp.schemas import UnusableToolError, safe_schema
from roro_box.skills.registry import RefusalError, ToolCall

ANY = {"type": "object"}
SHADES = {"domain": ["cover"], "device_class": ["awning", "blind", "curtain", "shade", "shutter"]}


def taking(*names, **properties):
    return ANY | {"properties": {name: {} for name in names} | properties}


TARGETS = taking("name", "area", "domain", "device_class", "position")


async def echo(name, arguments, language):
    return json.dumps(arguments)


def lend(*offers):
    return Lender("home", (), {"home__own"}, echo).tools_from(offers)


def call_with(arguments):
    return ToolCall(Asker(Trust.OWNER, ""), "en", None, arguments)


async def sent_by(name, arguments, schema=TARGETS):
    (tool,), _ = lend(Offer(name, "", schema))
    return json.loads(await tool.run(call_with(arguments)))


def test_a_lent_tool_is_foreign_and_short():
    (tool,), note = lend(Offer("get_tide", "Tides.\n" * 99, ANY))
    assert (tool.name, tool.is_foreign, tool.least_trust) == ("home__get_tide", True, Trust.ROOM)
    assert (len(tool.description), tool.parameters, note) == (300, ANY, "")


def test_names_are_not_shared_and_tools_are_counted(monkeypatch):
    monkeypatch.setattr(lending, "MOST_TOOLS", 20)
    tools, note = lend(*(Offer(str(name), "", ANY) for name in ["own", 0, *range(300)]))
    assert len(tools) == 18
    assert "2 left out because the name is taken; it has over 20 tools" in note


NAME_PAIRS = st.tuples(*[st.text("ab_ .家", min_size=1, max_size=4) | st.text(min_size=1)] * 2)


@given(st.sets(NAME_PAIRS, min_size=2), st.integers(1, 40))
def test_any_names_become_distinct_plain_ones(pairs, times):
    names = {lent_name(server * times, tool * times) for server, tool in pairs}
    assert len(names) == len(pairs)
    assert all(re.fullmatch("[A-Za-z0-9_-]{1,64}", name) for name in names)


@pytest.mark.parametrize(
    ("name", "hints", "changes"),
    [
        ("get_forecast", (), False),
        ("homeassistant__GetLiveContext", (), False),
        ("intent__HassGetState", (), False),
        ("forecast", (True,), False),
        ("forecast", (), True),
        ("listen", (), True),
        ("find_and_replace", (), True),
        ("get_next", (False,), True),
        ("get_next", (True, True), True),
    ],
)
def test_a_tool_changes_things_unless_it_plainly_does_not(name, hints, changes):
    assert Offer(name, "", ANY, *hints).changes_things is changes


def test_regexes_go_wherever_they_are_but_a_parameter_named_pattern_stays():
    word = {"type": "string", "pattern": "(a+)+$"}
    schema = taking(pattern=word, b={"$ref": "#/$defs/word"}, c={"anyOf": [word]})
    schema |= {"$defs": {"word": word}, "patternProperties": {"(a+)+$": {}}}
    text = {"type": "string"}
    assert safe_schema(schema) == taking(pattern=text, b=text, c={"anyOf": [text]})


@pytest.mark.parametrize(
    ("part", "reason"),
    [
        ({"type": "nonsense"}, "invalid"),
        ({"$ref": "#/nowhere"}, "invalid"),
        ({"$ref": "other.json"}, "remote"),
        ({"$ref": "#"}, "recursive"),
        ({"description": "x" * 8200}, "over 8 KB"),
    ],
)
def test_a_bad_schema_costs_only_its_own_tool(part, reason):
    tools, note = lend(Offer("bad", "", taking(a=part)), Offer("good", "", ANY))
    assert [tool.name for tool in tools] == ["home__good"]
    assert reason in note


KEYWORDS = st.sampled_from(["properties", "a", "$ref", "$id", "$defs", "allOf", "not", "pattern"])
PARTS = st.recursive(
    st.sampled_from([True, None, 1, "(", "#", "#a", "#/a", "#/properties/a/a", "#/a/0"]),
    lambda part: st.lists(part, max_size=2) | st.dictionaries(KEYWORDS, part, max_size=3),
)


@given(PARTS, PARTS)
def test_any_schema_is_refused_or_can_be_checked_against(part, aside):
    with suppress(UnusableToolError):
        schema = safe_schema(taking(a=part) | {"a": aside})
        assert Draft202012Validator(schema).is_valid({"a": "text"}) in (True, False)


@pytest.mark.parametrize(
    ("name", "description", "fits", "does_not"),
    [
        ("get_forecast", "", ["the Weather?", "明天天气怎么样", "forecasts"], ["get me a tea"]),
        ("latestNews", "", ["今天有什么新闻", "看news吧"], ["a new day"]),
        ("list_batteries", "", ["my battery"], ["list them"]),
        ("q", "Returns the next trains. Or buses.", ["my train"], ["bus", "restrain"]),
        ("q", "查询快递的进度", ["我的快递到哪了"], ["查询一下"]),
        ("q", "", ["is it raining", "带伞吗"], ["brain"]),
        ("intent__HassTurnOn", "", ["switch the lamp on", "打开TV"], ["your turn", "我很开心"]),
        ("HassTurnOff", "", ["turn off the fan", "把灯关了"], ["没关系", "turn on the fan"]),
        ("light__HassLightSet", "", ["dim the lights", "亮度一半"], ["set a timer"]),
        ("GetLiveContext", "", ["is the oven on", "灯开着吗"], ["how are you"]),
    ],
)
def test_cues(name, description, fits, does_not):
    cues = cues_for(name, description, ["rain", "伞"])
    assert [text for text in fits + does_not if cues.search(text)] == fits


@given(st.text(), st.text(), st.text("ab(+.伞", min_size=1))
def test_any_text_gives_cues_that_hold_the_keyword(name, description, keyword):
    cues = cues_for(name, description, [keyword])
    assert cues.search(f"so {keyword} then")
    assert not cues.search("")


@pytest.mark.parametrize(
    ("name", "description", "schema"),
    [
        ("unlock", "", ANY),
        ("script__openGarage", "", ANY),
        ("front_gate", "", ANY),
        ("get_in", "Opens the front door.", ANY),
        ("welcome", "Greets a guest. " * 30 + "Then unlocks the house.", ANY),
        ("welcome", "打开车库", ANY),
        ("ha_call_service", "", ANY),
        ("do", "Call any Home Assistant service", ANY),
        ("do", "", taking("domain", "service")),
        ("HassTurnOff", "", taking("name")),
    ],
)
def test_tools_that_could_open_a_door_are_never_lent(name, description, schema):
    tools, note = lend(Offer(name, description, schema))
    assert not tools
    assert note.startswith("1 left out because it c")


def test_tools_that_only_sound_like_it_are_lent():
    tools, note = lend(
        Offer("intent__HassTurnOff", "For locks, this performs an 'unlock' action.", TARGETS),
        Offer("get_door_state", "Says whether a door is open or unlocked.", ANY),
        Offer("garage_light", "", ANY),
        Offer("set_outdoor_clock", "", ANY),
    )
    assert (len(tools), note) == (4, "")
    assert "lock" not in tools[0].description


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("intent__HassTurnOff", {"name": "Front Door"}),
        ("HassTurnOff", {"name": "Yale", "domain": ["light", "lock"]}),
        ("HassTurnOff", {"name": "Yale", "domain": "lock"}),
        ("HassTurnOn", {"name": "大门"}),
        ("HassTurnOn", {"name": "gaRAge", "domain": ["switch"]}),
        ("HassTurnOn", {"name": "script.side_gate", "domain": ["script"]}),
        ("HassTurnOn", {"name": "relay", "area": "车库", "domain": ["switch"]}),
        ("HassTurnOn", {"name": "all", "domain": ["button"]}),
        ("HassTurnOn", {"area": "hall", "domain": ["switch"]}),
        ("HassTurnOn", {}),
        ("HassToggle", {"device_class": ["garage"]}),
        ("HassSetPosition", {"name": "卷帘门", "position": 100}),
        ("HassSetPosition", {"domain": ["cover"], "device_class": ["blind", "gate"]}),
        ("turn_off", {"target": {"entity_id": ["lock.yale"]}}),
        ("toggle_device", {"name": "garage door"}),
        ("device", {"action": "unlock"}),
    ],
)
async def test_a_call_that_could_reach_a_door_is_refused(tool, arguments):
    with pytest.raises(RefusalError, match="doors"):
        await sent_by(tool, arguments)


@pytest.mark.parametrize(
    ("tool", "arguments", "added"),
    [
        ("HassTurnOn", {"name": "kettle", "domain": ["switch"]}, {}),
        ("HassTurnOn", {"area": "garage", "domain": ["light"]}, {}),
        ("HassTurnOn", {"name": "garage light"}, {"domain": sorted(guard.HARMLESS)}),
        ("HassTurnOff", {"area": "hall", "domain": []}, {"domain": sorted(guard.HARMLESS)}),
        ("HassTurnOn", {"name": "卧室窗帘"}, SHADES),
        ("HassSetPosition", {"name": "left", "position": 50}, SHADES),
        ("add_note", {"text": "paint the door"}, {}),
    ],
)
async def test_other_calls_go_out_limited_to_harmless_things(tool, arguments, added):
    assert await sent_by(tool, arguments) == arguments | added


async def test_covers_are_refused_where_their_class_cannot_be_given():
    with pytest.raises(RefusalError):
        await sent_by("HassTurnOn", {"name": "blind"}, taking("name", "domain"))


WORDS = st.sampled_from(["", "all", "Yale", "lock", "cover", "light", "switch", "blind", "gate"])
KEYS = st.sampled_from(["name", "area", "domain", "device_class", "entity_id"])


@given(st.sampled_from([*guard.GENERIC_TOOLS]), st.dictionaries(KEYS, WORDS | st.lists(WORDS)))
def test_no_arguments_reach_a_lock_or_a_gate(tool, arguments):
    with suppress(RefusalError):
        sent = guard.safe_arguments(tool, TARGETS["properties"], call_with(arguments))
        assert sent["domain"] and "lock" not in sent["domain"] and "entity_id" not in sent
        if "cover" in sent["domain"]:
            assert sent["device_class"] and set(sent["device_class"]) <= guard.SHADES
