"""roro-box tokens add | list | revoke."""

import asyncio
from typing import Annotated
from urllib.parse import quote

import typer

from roro_box import clock
from roro_box.cli.client import call_box
from roro_box.cli.options import Config, DataDir, Host, Port, console, print_table
from roro_box.configuration import load_settings

app = typer.Typer(help="Give MCP clients tokens that open only /mcp.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="What to call the client, such as laptop.")]


@app.command()
def add(
    name: Name,
    config: Config = None,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
) -> None:
    """Make a token and print it."""
    settings = load_settings(config, data_dir, host, port)
    print(asyncio.run(call_box(settings, "POST", "/api/tokens", {"name": name}))["token"])
    console.print("Copy it now: the box cannot show it again.")


@app.command("list")
def list_tokens(
    config: Config = None, data_dir: DataDir = None, host: Host = None, port: Port = None
) -> None:
    """Show the names of the tokens."""
    settings = load_settings(config, data_dir, host, port)
    if tokens := asyncio.run(call_box(settings, "GET", "/api/tokens"))["tokens"]:
        rows = ([t["name"], f"{clock.moment_of(t['made_at']):%Y-%m-%d %H:%M}"] for t in tokens)
        print_table(["name", "made"], rows)
    else:
        print("There are no tokens. To make one: roro-box tokens add NAME")


@app.command()
def revoke(
    name: Name,
    config: Config = None,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
) -> None:
    """Make a token useless from now on."""
    settings = load_settings(config, data_dir, host, port)
    asyncio.run(call_box(settings, "DELETE", f"/api/tokens/{quote(name, safe='')}"))
    print(f"Revoked {name}.")
