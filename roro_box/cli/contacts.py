"""roro-box contacts [list] | add | import | remove."""

import asyncio
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import typer

from roro_box.cli.client import call_box
from roro_box.cli.options import Config, DataDir, Host, Port, is_alone, print_table, printable
from roro_box.configuration import load_settings
from roro_box.errors import RoroError
from roro_box.settings import Settings

app = typer.Typer(help="List, add, import and remove the people whom Roro can call.")

Name = Annotated[str, typer.Argument(help="What you call them, such as Mum.")]


@app.callback(invoke_without_command=True)
def list_by_default(
    context: typer.Context,
    config: Config = None,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
) -> None:
    if is_alone(context, config, data_dir, host, port):
        list_contacts(config, data_dir, host, port)


@app.command("list")
def list_contacts(
    config: Config = None, data_dir: DataDir = None, host: Host = None, port: Port = None
) -> None:
    """Show every number. A person's first is the one that Roro prefers."""
    settings = load_settings(config, data_dir, host, port)
    if contacts := asyncio.run(call_box(settings, "GET", "/api/contacts"))["contacts"]:
        contacts.sort(key=lambda contact: contact["name"].casefold())
        rows = ([c["name"], c["number"], c["label"], ", ".join(c["aliases"])] for c in contacts)
        print_table(["name", "number", "label", "aliases"], rows)
    else:
        print("There are no contacts. To add one: roro-box contacts add NAME NUMBER")


@app.command()
def add(
    name: Name,
    number: Annotated[str, typer.Argument(help="In quotes, if it has spaces or brackets.")],
    alias: Annotated[list[str] | None, typer.Option(help="Another name. Can be repeated.")] = None,
    label: Annotated[str, typer.Option(help="Such as mobile, home or work.")] = "",
    config: Config = None,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
) -> None:
    """Add a number, or give one more aliases."""
    contact = {"name": name, "number": number, "label": label, "aliases": alias or []}
    is_new = _add(load_settings(config, data_dir, host, port), [contact])["added"]
    change = "it is up to date" if alias or label else "nothing has changed"
    print(printable(f"Added {name}." if is_new else f"{name} already had that number; {change}."))


@app.command("import")
def import_vcards(
    file: Annotated[Path, typer.Argument(help="A vCard (.vcf) file, as a phone exports it.")],
    config: Config = None,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
) -> None:
    """Add the names and numbers in a vCard file. Nothing else of it is sent to the box."""
    from roro_box.phone.vcard import MOST_BYTES, read_vcards

    settings = load_settings(config, data_dir, host, port)
    with file.open("rb") as opened:
        book = read_vcards(opened.read(MOST_BYTES + 1))
    report = _add(settings, [vars(contact) for contact in book.contacts])
    print(f"Numbers added: {report['added']}. Already known: {report['already_known']}.")
    if book.skipped:
        print(f"Cards without a name or a usable number: {len(book.skipped)}")
        print(*(f"  {name}" for name in book.skipped), sep="\n")
    if book.numbers_left_out:
        print(f"Other numbers left out (faxes, codes, extensions): {book.numbers_left_out}")


@app.command()
def remove(
    name: Name,
    config: Config = None,
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
) -> None:
    """Remove a person, with all their numbers."""
    if not name.strip(". "):
        raise RoroError("give the contact's name")
    settings = load_settings(config, data_dir, host, port)
    asyncio.run(call_box(settings, "DELETE", f"/api/contacts/{quote(name, safe='')}"))
    print(printable(f"Removed {name}."))


def _add(settings: Settings, contacts: list[dict[str, Any]]) -> Any:
    return asyncio.run(call_box(settings, "POST", "/api/contacts", {"contacts": contacts}))
