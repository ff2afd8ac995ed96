import pytest

from roro_box.channels.satellite import channel
from tests.web.box import a_box


@pytest.fixture
async def box():
    async with a_box() as box:
        yield box


@pytest.fixture
def channels(monkeypatch):
    """Stands in for the satellite channel, and keeps what the route gave each one."""
    made = []

    class Channel:
        def __init__(self, link, services, framing, *, photo_url, photo_token):
            self.link, self.photo_url, self.photo_token = link, photo_url, photo_token
            self.photos = []
            made.append(self)

        def receive_photo(self, file):
            self.photos.append(file)

        async def run(self, key, asker):
            self.key, self.asker = key, asker
            async for _ in self.link.messages():
                self.link.send({"type": "hello"})

    monkeypatch.setattr(channel, "SatelliteChannel", Channel)
    return made
