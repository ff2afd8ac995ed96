"""roro-box satellites [list] | approve | change | revoke | provision."""

import asyncio
import getpass
import sys
from typing import Annotated, Any
from urllib.parse import quote

import typer

from roro_box import clock
from roro_box.cli.client import call_box
from roro_box.cli.options import Config, DataDir, Host, Port, is_alone, print_table
from roro_box.configuration import load_settings
from roro_box.errors import RoroError
from roro_box.settings import Settings

app = typer.Typer(help="Set up, pair, list and revoke ESP32 satellites.")

Which = Annotated[str, typer.Argument(metavar="SATELLITE", help="Its name or its id.")]
Name = Annotated[str | None, typer.Option(help="What to call it.")]
Room = Annotated[str | None, typer.Option(help="The room that it is in. Default: its name.")]


@app.callback(invoke_without_command=True)
def list_by_default(
    context: typer.Context,
    config: Config = None,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
) -> None:
    if is_alone(context, config, data_dir, host, port):
        list_satellites(config, data_dir, host, port)


@app.command("list")
def list_satellites(
    config: Config = None, data_dir: DataDir = None, host: Host = None, port: Port = None
) -> None:
    """Show the paired satellites, and the devices that wait to be."""
    known = _call(load_settings(config, data_dir, host, port), "GET")
    if known["paired"]:
        shown = "name", "room", "id", "board", "firmware"
        rows = ([*(s[key] for key in shown), _last_seen(s)] for s in known["paired"])
        print_table([*shown, "last seen"], rows)
    else:
        print("No satellite is paired.")
    if known["pending"]:
        print("\nWaiting. Listen for the code, then run: roro-box satellites approve CODE")
        columns = "id", "board", "firmware", "address"
        print_table(columns, ([device[key] for key in columns] for device in known["pending"]))


@app.command()
def approve(
    code: Annotated[str, typer.Argument(help="The six digits that the device reads aloud.")],
    name: Name = None,
    room: Room = None,
    config: Config = None,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
) -> None:
    """Pair the device that gives this code."""
    asked = {"code": code, "name": name, "room": room}
    paired = _call(load_settings(config, data_dir, host, port), "POST", json=asked)
    print(f"Paired {_described(paired)}.")


@app.command()
def change(
    which: Which,
    name: Name = None,
    room: Room = None,
    config: Config = None,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
) -> None:
    """Rename a satellite, or move it to another room."""
    if name is None and room is None:
        raise RoroError("give --name, --room or both")
    settings = load_settings(config, data_dir, host, port)
    print(f"It is now {_described(_call(settings, 'PATCH', which, {'name': name, 'room': room}))}.")


@app.command()
def revoke(
    which: Which,
    config: Config = None,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
) -> None:
    """Unpair a satellite and hang up on it."""
    _call(load_settings(config, data_dir, host, port), "DELETE", which)
    print(f"Revoked {which}.")


@app.command()
def provision(
    ssid: Annotated[str, typer.Option(help="The 2.4 GHz Wi-Fi network for the device to join.")],
    box: Annotated[
        str | None,
        typer.Option(help="The box's IPv4 address on that network. Default: server.lan_address."),
    ] = None,
    device: Annotated[str, typer.Option(help="The device's set-up page.")] = "http://192.168.4.1",
    config: Config = None,
    data_dir: DataDir = None,
) -> None:
    """Give a new device its Wi-Fi and the box's address. Join its Xiaozhi-XXXX hotspot first.

    The Wi-Fi password is asked for, or read from standard input.
    """
    from roro_box.cli.provision import Provisioning

    provisioning = Provisioning(load_settings(config, data_dir).server, ssid, box, device)
    asyncio.run(provisioning.run(_password()))


def _password() -> str:
    try:
        if sys.stdin.isatty():
            return getpass.getpass("Wi-Fi password (empty for an open network): ")
        if line := sys.stdin.readline(1000):
            return line.rstrip("\r\n")
    except UnicodeDecodeError:
        raise RoroError("the password is not UTF-8 text") from None
    raise RoroError("standard input holds no password; for an open network, give an empty line")


def _call(settings: Settings, method: str, which: str | None = None, json: object = None) -> Any:
    path = "/api/satellites" if which is None else f"/api/satellites/{quote(which, safe='')}"
    return asyncio.run(call_box(settings, method, path, json))


def _described(satellite: dict[str, Any]) -> str:
    device_id = f" ({satellite['id']})" * (satellite["id"] != satellite["name"])
    return f'{satellite["name"]}{device_id}, in the room "{satellite["room"]}"'


def _last_seen(satellite: dict[str, Any]) -> str:
    if satellite["is_connected"]:
        return "connected"
    return f"{clock.moment_of(satellite['last_seen']):%Y-%m-%d %H:%M}"
