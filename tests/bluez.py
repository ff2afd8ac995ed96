"""A mocked BlueZ on a D-Bus daemon of its own, which stands in for the system bus."""

import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from dbus_fast import Message, MessageType, Variant
from dbus_fast.aio import MessageBus

from benchmarks.private_bus import PrivateBus

ADAPTER, DEVICE = "org.bluez.Adapter1", "org.bluez.Device1"
OBJECTS, PROPERTIES = "org.freedesktop.DBus.ObjectManager", "org.freedesktop.DBus.Properties"


class Bluez(PrivateBus):
    def __init__(self, folder):
        super().__init__(folder)
        self.scanners = set()  # the connections that have started a scan
        self.ignores = set()  # methods that take effect but get no reply
        self._bus = self._adapter = None
        self._objects, self._filter = {}, {}

    async def stop_bus(self):
        self.crash()
        await super().stop_bus()

    async def start(self, adapter="hci0"):
        if not self._daemon:
            await self.start_bus()
        self._bus = await MessageBus(bus_address=self.address).connect()
        self._bus.add_message_handler(self._answer)
        await self._bus.request_name("org.bluez")
        if adapter:
            self.plug_in(adapter)

    def crash(self):
        """Leaves the bus without announcing that its objects have gone."""
        if self._bus:
            self._bus.disconnect()
        self._bus, self._objects, self.scanners = None, {}, set()

    def plug_in(self, adapter="hci0", roles=("central", "peripheral")):
        self._adapter = f"/org/bluez/{adapter}"
        self._add(
            self._adapter,
            ADAPTER,
            Powered=Variant("b", True),
            Discovering=Variant("b", False),
            Roles=Variant("as", list(roles)),
        )

    def unplug(self):
        self.scanners.clear()
        while self._objects:
            path, interfaces = self._objects.popitem()
            self._signal("/", OBJECTS, "InterfacesRemoved", "oas", path, list(interfaces))

    def power(self, is_on):
        self.scanners.clear()
        self._change(
            self._adapter, ADAPTER, Powered=Variant("b", is_on), Discovering=Variant("b", False)
        )

    def advertise(self, address, service_data=None, name=None):
        """Like BlueZ, it drops a repeat unless the scan's filter asks for duplicates."""
        if not self.scanners:
            return
        path = self._path(address)
        data = {uuid: Variant("ay", value) for uuid, value in (service_data or {}).items()}
        heard = {"RSSI": Variant("n", -60), "ServiceData": Variant("a{sv}", data)}
        heard |= {"Name": Variant("s", name)} if name else {}
        if path not in self._objects:
            self._add(
                path,
                DEVICE,
                Address=Variant("s", address),
                Alias=Variant("s", name or address.replace(":", "-")),
                Adapter=Variant("o", self._adapter),
                **heard,
            )
            return
        known = self._objects[path][DEVICE]
        is_repeat = all(known.get(key) == value for key, value in heard.items())
        if not is_repeat or self._filter.get("DuplicateData") == Variant("b", True):
            self._change(path, DEVICE, **heard)

    def lose_signal(self, address):
        path = self._path(address)
        del self._objects[path][DEVICE]["RSSI"]
        self._signal(path, PROPERTIES, "PropertiesChanged", "sa{sv}as", DEVICE, {}, ["RSSI"])

    def _path(self, address):
        return f"{self._adapter}/dev_{address.replace(':', '_')}"

    def _add(self, path, interface, **properties):
        self._objects[path] = {interface: properties}
        self._signal("/", OBJECTS, "InterfacesAdded", "oa{sa{sv}}", path, self._objects[path])

    def _change(self, path, interface, **properties):
        self._objects[path][interface].update(properties)
        self._signal(path, PROPERTIES, "PropertiesChanged", "sa{sv}as", interface, properties, [])

    def _signal(self, path, interface, member, signature, *body):
        self._bus.send(Message.new_signal(path, interface, member, signature, list(body)))

    def _answer(self, call):
        if call.message_type is not MessageType.METHOD_CALL:
            return None
        if call.member == "GetManagedObjects":
            reply = Message.new_method_return(call, "a{oa{sa{sv}}}", [self._objects])
        elif error := self._act(call):
            reply = Message.new_error(call, error, "refused")
        else:
            reply = Message.new_method_return(call)
        return True if call.member in self.ignores else reply

    def _act(self, call):
        if not (adapter := self._objects.get(call.path, {}).get(ADAPTER)):
            return "org.freedesktop.DBus.Error.UnknownObject"
        if not adapter["Powered"].value:
            return "org.bluez.Error.NotReady"
        match call.member, call.sender in self.scanners:
            case "SetDiscoveryFilter", _:
                self._filter = call.body[0]
            case "StartDiscovery", True:
                return "org.bluez.Error.InProgress"
            case "StartDiscovery", False:
                self.scanners.add(call.sender)
            case "StopDiscovery", True:
                self.scanners.remove(call.sender)
            case _:
                return "org.bluez.Error.Failed"
        self._change(call.path, ADAPTER, Discovering=Variant("b", bool(self.scanners)))
        return None


@asynccontextmanager
async def mocked_bluez(monkeypatch):
    """Nothing runs until `start`, but the system bus's address is the private one at once."""
    with tempfile.TemporaryDirectory() as folder:  # pytest's own can be too long for a socket
        bluez = Bluez(Path(folder))
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", bluez.address)
        try:
            yield bluez
        finally:
            await bluez.stop_bus()
