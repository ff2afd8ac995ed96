"""roro-box phone [pair | forget]."""

import asyncio
import time
from contextlib import suppress
from typing import Any

import typer

from roro_box.cli.client import call_box
from roro_box.cli.options import Config, DataDir, Host, Port, is_alone, printable
from roro_box.configuration import load_settings
from roro_box.errors import RoroError
from roro_box.settings import Settings

POLL_S = 0.3

app = typer.Typer(help="Show, pair and forget the phone through which the box makes calls.")


@app.callback(invoke_without_command=True)
def show_by_default(
    context: typer.Context,
    config: Config = None,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
) -> None:
    if not is_alone(context, config, data_dir, host, port):
        return
    phone = asyncio.run(call_box(load_settings(config, data_dir, host, port), "GET", "/api/phone"))
    if not phone["address"]:
        print("No phone is paired. To pair one: roro-box phone pair")
    for key, value in phone.items():
        if value not in (None, ""):
            print(printable(f"{key.replace('_', ' ')}: {value}"))


@app.command()
def pair(
    config: Config = None, data_dir: DataDir = None, host: Host = None, port: Port = None
) -> None:
    """Let a phone pair for two minutes. It takes the place of the one before."""
    settings = load_settings(config, data_dir, host, port)
    box_name = _call(settings, "POST")["box_name"]
    try:
        print(printable(f'In the phone\'s Bluetooth settings, choose "{box_name}".'), flush=True)
        state = _after(settings, "waiting")
        if state["step"] == "asking":
            question = f'Does your phone, "{state["phone_name"]}", show {state["passkey"]}?'
            answer = {"confirmed": typer.confirm(printable(question)), "passkey": state["passkey"]}
            if _call(settings, "PUT", answer)["step"] == "confirmed":
                print("Confirm it on the phone too.", flush=True)
        state = _after(settings, "confirmed")
    finally:
        with suppress(RoroError):  # the window shuts by itself too
            _call(settings, "DELETE")
    if state["step"] != "paired":
        raise RoroError(printable(state["problem"]) or "pairing was stopped; no phone was paired")
    print(printable(f'Paired "{state["phone_name"]}".'))


@app.command()
def forget(
    config: Config = None, data_dir: DataDir = None, host: Host = None, port: Port = None
) -> None:
    """Unpair the phone. The contacts stay."""
    asyncio.run(call_box(load_settings(config, data_dir, host, port), "DELETE", "/api/phone"))
    print("The phone is forgotten. Remove the box in the phone's Bluetooth settings too.")


def _call(settings: Settings, method: str, json: object = None) -> Any:
    return asyncio.run(call_box(settings, method, "/api/phone/pairing", json))


def _after(settings: Settings, step: str) -> Any:
    while (state := _call(settings, "GET"))["step"] == step:
        time.sleep(POLL_S)
    return state
