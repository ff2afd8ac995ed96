import pytest

from roro_box.web.bundle import bundle
from tests.web.box import a_box


@pytest.mark.parametrize(
    "line",
    ['import * as all from "./b.js";', 'import b from "./b.js";', "export { a };", "export let a;"],
)
def test_a_form_that_would_be_joined_wrongly_is_named(line):
    with pytest.raises(ValueError, match=r"a\.js has a form") as refusal:
        bundle({"a.js": f"// first\n{line}\n"}, "a.js")
    assert line in str(refusal.value)


async def test_the_script_is_packed_only_for_a_client_that_can_unpack_it():
    async with a_box() as box:
        packed = await box.http.get("/static/all.js", headers={"Accept-Encoding": "gzip"})
        plain = await box.http.get("/static/all.js", headers={"Accept-Encoding": "identity"})
        assert await packed.read() == await plain.read()
        assert packed.content_length < plain.content_length / 2
