import json
from dataclasses import replace

import aiohttp
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roro_box.engines.chat_format import FirstCall
from roro_box.engines.interfaces import Call, Engines, Errand, Offer, Prompt, Usage
from roro_box.engines.loading import with_servers
from roro_box.engines.scheduler import Job, Priority
from roro_box.errors import RoroError
from roro_box.settings import Settings
from tests.openai_server import Fault, openai_server

JOB = Job(Priority.FIRST_CLAUSE)
TIMER = Offer("timer", "Start one.", {"type": "object", "properties": {"minutes": {}}})
ERRAND = Errand("Five minutes.", "It is noon.", [("Hi", "Hello.")], [TIMER, Offer("a.b", "", {})])
LOCAL_CALL = Call("timer", {}, is_doubtful=True)
PICTURE = b"\xff\xd8 a picture"
PROMPT = Prompt("kitchen", "Be kind.", [("Hi", "Hello.")], "What is it?", "en", [PICTURE])


class Local:
    async def choose(self, errand, job):
        return LOCAL_CALL

    async def describe(self, picture, question, job):
        return "local"


@pytest.fixture
async def server():
    async with openai_server() as server:
        yield server


@pytest.fixture
async def connect(server):
    async with aiohttp.ClientSession() as http:

        def connect(role, sight=None, **options):
            section = {"base_url": server.base_url, "timeout_s": 20, **options}
            engines = Engines(None, Local(), None, sight=sight)
            return with_servers(engines, Settings(**{role: section}), http)

        yield connect


@pytest.fixture
def model(connect):
    return connect("llm", sees=True).language_model


async def answer(model):
    return "".join([piece async for piece in model.reply(PROMPT, JOB, Usage())])


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize(
    ("name", "arguments", "call"),
    [
        ("timer", {"minutes": 5}, Call("timer", {"minutes": 5})),
        ("a_b", "", Call("a.b", {})),
        ("unlock", {}, None),
        ("timer", "[5]", None),
        ("timer", '{"minutes": ', None),
        ("timer", '{"minutes": NaN}', None),
    ],
)
async def test_only_a_sound_call_to_an_offered_tool_counts(
    server, model, streams, name, arguments, call
):
    server.streams = streams
    server.will_call(name, arguments)
    assert await model.choose(ERRAND, JOB) == call
    assert model.server.down_since is None


async def test_the_server_is_told_the_background_and_the_steps(server, model):
    errand = replace(ERRAND, steps=[(Call("timer", {"minutes": 5}), "Set.")])
    assert await model.choose(errand, JOB) is None
    system, *talk, made, result = server.requests[0].body["messages"]
    assert server.requests[0].tools == ["timer", "a_b"]
    assert system["content"].endswith("It is noon.")
    assert [message["content"] for message in talk] == ["Hi", "Hello.", "Five minutes."]
    (call,) = made["tool_calls"]
    assert call["function"] == {"name": "timer", "arguments": '{"minutes": 5}'}
    assert result == {"role": "tool", "tool_call_id": call["id"], "content": "Set."}


@pytest.mark.parametrize("indices", [({}, {}), ({"index": 0},) * 2, ({"index": 0}, {"index": 1})])
async def test_of_several_calls_the_first_is_taken(server, model, indices):
    functions = {"name": "timer", "arguments": {"minutes": 5}}, {"name": "a_b", "arguments": "{}"}
    calls = [index | {"function": f} for index, f in zip(indices, functions, strict=True)]
    server.will_choose("Let me see.", {"tool_calls": calls})
    assert await model.choose(ERRAND, JOB) == Call("timer", {"minutes": 5})


@given(st.dictionaries(st.text(), st.text() | st.integers()), st.integers(1, 9))
def test_arguments_survive_being_cut_anywhere(arguments, size):
    call, text = FirstCall(), json.dumps(arguments)
    for start in range(0, len(text), size):
        function = {"name": "timer", "arguments": text[start : start + size]}
        call.add({"tool_calls": [{"index": 0, "function": function}]})
    assert call.among([TIMER]) == Call("timer", arguments)


async def test_a_server_that_refuses_tools_is_not_down(server, model):
    server.takes_tools = False
    assert await model.choose(ERRAND, JOB) == LOCAL_CALL
    assert model.server.down_since is None


@pytest.mark.parametrize("piece", [Fault.CUT, Fault.UNFINISHED, {"tool_calls": [7]}])
async def test_the_local_model_chooses_when_the_server_fails(server, model, piece):
    server.will_choose(piece)
    assert await model.choose(ERRAND, JOB) == LOCAL_CALL
    assert model.server.down_since is not None


async def test_pictures_go_with_the_newest_message(server, model, connect):
    assert model.sees and not connect("llm").language_model.sees
    assert await answer(model) == server.usual_reply
    assert server.requests[0].pictures == [PICTURE]
    assert server.requests[0].body["messages"][-1]["content"][-1]["text"] == PROMPT.words


async def test_a_blind_model_never_stands_in_for_one_that_sees(server, model):
    server.fault = Fault.ERROR
    with pytest.raises(RoroError, match="cannot see the picture"):
        await answer(model)
    assert not model.sees


async def test_a_server_that_refuses_pictures_names_the_setting(server, model):
    server.takes_pictures = False
    with pytest.raises(RoroError, match=r"llm\.sees"):
        await answer(model)
    assert model.server.down_since is None


async def test_a_vision_server_gets_the_picture_and_the_question(server, connect):
    engines = connect("vision")
    server.will_say("A cat", " asleep. ")
    assert await engines.sight.describe(PICTURE, "Is it awake?", JOB) == "A cat asleep."
    assert server.requests[0].pictures == [PICTURE]
    assert "Is it awake?" in str(server.requests[0].body)
    assert [each.role for each in engines.servers] == ["vision"]


async def test_when_the_vision_server_is_down_only_a_local_model_can_look(server, connect):
    server.will_say("A c", Fault.CUT)
    assert await connect("vision", Local()).sight.describe(PICTURE, "", JOB) == "local"
    server.fault = Fault.ERROR
    with pytest.raises(RoroError, match="vision server is down"):
        await connect("vision").sight.describe(PICTURE, "", JOB)
