"""What the commands share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Column, Table

from roro_box.errors import RoroError

Config = Annotated[
    Path | None, typer.Option(help="The settings file. Default: config.toml in the data folder.")
]
DataDir = Annotated[Path | None, typer.Option(help="The folder for the database and the token.")]
Host = Annotated[str | None, typer.Option(help="The box's address. Default: 127.0.0.1.")]
Port = Annotated[int | None, typer.Option(help="The box's port. Default: 8090.")]

console = Console(stderr=True, markup=False, highlight=False, emoji=False)


def printable(text: str) -> str:
    """What a device or a model wrote must not steer the terminal."""
    return "".join(filter(str.isprintable, text))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A row is never cut short, and in a pipe it stays on one line."""
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None)
    for row in rows:
        table.add_row(*("" if cell is None else printable(str(cell)) for cell in row))
    output = Console(markup=False, highlight=False, emoji=False)  # a MAC address may hold ":ab:"
    if not output.is_terminal:
        output.width = 1000
    output.print(table)


def is_alone(context: typer.Context, *options: object) -> bool:
    """Whether no subcommand follows. Options before one would be ignored, so they are refused."""
    if context.invoked_subcommand and any(options):
        raise RoroError(f'put the options after "{context.invoked_subcommand}"')
    return not context.invoked_subcommand
