import io
from types import SimpleNamespace

import pytest

from roro_box.errors import RoroError
from roro_box.pictures import MOST_PICTURE_BYTES
from tests.web.box import ADMIN, bearing, device, is_hung_up

BOUNDARY = "----ESP32_CAMERA_BOUNDARY"
JPEG = b"\xff\xd8" + bytes(range(256)) * 400


def form(file=JPEG, name="file"):
    """As the firmware writes it."""
    opening = (
        f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="question"\r\n\r\n这是什么\r\n'
        f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"; filename="camera.jpg"\r\n'
        "Content-Type: image/jpeg\r\n\r\n"
    )
    return opening.encode() + file + f"\r\n--{BOUNDARY}--\r\n".encode()


async def upload(box, headers, body):
    kind = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
    path = "/api/vision/explain"
    return await box.http.post(path, headers=kind | headers, data=io.BytesIO(body), chunked=True)


@pytest.fixture
def eyes(box):
    async def describe(file, question):
        if not file.startswith(b"\xff\xd8"):
            raise RoroError("that is not a picture")
        return f"{question}: {len(file)} bytes"

    box.house.services.eyes = SimpleNamespace(describe=describe)


async def test_a_photo_goes_to_its_own_connection_for_as_long_as_that_lasts(box, channels):
    own = await box.pair()
    sockets = [await box.connect(own), await box.connect(await box.pair(device(2)))]
    first, other = channels
    assert first.photo_url == f"http://127.0.0.1:{box.http.port}/api/vision/explain"

    answer = await (await upload(box, bearing(first.photo_token), form())).json()
    assert answer["success"] and answer["photo_id"]
    assert (first.photos, other.photos) == ([JPEG], [])

    sockets.append(await box.connect(own))
    assert await is_hung_up(sockets[0])
    assert await box.status_of("POST", "/api/vision/explain", bearing(first.photo_token)) == 401


async def test_the_owner_gets_a_description_of_the_largest_picture(box, eyes):
    response = await upload(box, ADMIN, form(JPEG.ljust(MOST_PICTURE_BYTES)))
    assert await response.json() == {
        "success": True,
        "text": f"这是什么: {MOST_PICTURE_BYTES} bytes",
    }
    assert "multipart" in await (await box.admin("GET", "/api/vision/explain")).text()


async def test_each_bad_upload_is_told_its_cause(box, eyes):
    for headers, body, status, cause in [
        ({}, form(b"words"), 400, "not a picture"),
        ({}, form(b"x", name="other"), 400, "no picture"),
        ({}, form(b"x", name="question"), 400, "name of its own"),
        ({}, form()[:5000], 400, "cut short"),
        ({}, b"", 400, "cut short"),
        ({"Content-Type": "multipart/form-data"}, form(), 400, "broken"),
        ({"Content-Type": "image/jpeg"}, JPEG, 400, "multipart"),
        ({}, form(JPEG.ljust(MOST_PICTURE_BYTES + 1)), 413, "10 MiB"),
    ]:
        response = await upload(box, ADMIN | headers, body)
        answer = await response.json()
        assert (response.status, answer["success"]) == (status, False)
        assert cause in answer["message"]
