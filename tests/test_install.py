"""The quick checks. scripts/check-install runs the installer itself, under real systemd."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SERVICES = "roro-box.service", "roro-box-backup.service"


def run(*command):
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def shell(script):
    libraries = "common", "system", "bluetooth"
    sources = "".join(f"source scripts/install/{name}.sh\n" for name in libraries)
    done = run("bash", "-euo", "pipefail", "-c", sources + script)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture
def units(tmp_path):
    """systemd-analyze wants the program to exist."""
    folder = shutil.copytree(ROOT / "systemd", tmp_path / "systemd")
    for name in SERVICES:
        text = (folder / name).read_text()
        (folder / name).write_text(text.replace("/opt/roro-box/current/.venv", sys.prefix))
    return folder


def test_the_shell_scripts_pass_shellcheck():
    files = [ROOT / "install.sh", ROOT / "tests/install_steps.sh", *(ROOT / "scripts").rglob("*")]
    openings = b"#!/usr/bin/env bash", b"# shellcheck shell=bash"
    scripts = [file for file in files if file.is_file() and file.read_bytes().startswith(openings)]
    done = run("shellcheck", "--external-sources", *scripts)
    assert done.returncode == 0, done.stdout


def test_systemd_has_nothing_to_say_of_the_units(units):
    done = run("systemd-analyze", "verify", "--recursive-errors=no", *units.glob("roro-box*"))
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@pytest.mark.parametrize("service", SERVICES)
def test_each_service_is_little_exposed(units, service):
    done = run("systemd-analyze", "security", "--offline=true", "--threshold=29", units / service)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--purge"], "only with --uninstall"),
        (["--data-from"], "needs a folder"),
        (["--unintsall"], "no option --unintsall"),
    ],
)
def test_a_mistyped_command_is_refused(arguments, cause):
    done = run("./install.sh", *arguments)
    assert done.returncode == 1
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("target", "cores", "free_mb", "jobs"),
    [("cpu", 4, 7500, 4), ("cpu", 4, 2500, 2), ("cpu", 4, 600, 1), ("cuda", 6, 6500, 3)],
)
def test_the_build_takes_as_many_jobs_as_fit_in_memory(target, cores, free_mb, jobs):
    assert shell(f"build_jobs {target} {cores} {free_mb}") == str(jobs)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("OWN=USB Audio\n", "USB Audio"),
        ("OWN=ab$cd`id`#1", "ab$cd`id`#1"),
        ('OWN=["Hi Roro","Hey Roro"]\n', '["Hi Roro","Hey Roro"]'),
        ("  OWN = a=b \r\n", "a=b"),
        ("OWN='a \\ \"b\"'\n", 'a \\ "b"'),
        ('OWN="a \\"b\\" \\n"\n', 'a "b" \\n'),
        ("OWN=a\\\\b\\ c\n", "a\\b c"),
        ("OWN=first\n# OWN=second\n\nOWN=\n", ""),
    ],
)
def test_the_owners_variables_are_read_as_systemd_reads_them(tmp_path, line, value):
    (file := tmp_path / "default").write_text(line)
    assert shell(f"export_lines {file}; printenv OWN") == value


@pytest.mark.parametrize(
    ("version", "is_set_up", "note"),
    [
        ("(none)", False, "will not work"),
        ("3.0.0-2", False, "will not work"),
        ("4.0.0-2", True, "often be silent"),
        ("4.3.1-3", True, ""),
    ],
)
def test_an_old_bluealsa_is_named(version, is_set_up, note):
    said = shell(f"""
        apt-cache() {{ echo "  Candidate: {version}"; }}
        is_installed() {{ false; }}
        install_packages() {{ :; }}
        appear_as_hands_free() {{ :; }}
        serve_hands_free() {{ echo serving; }}
        set_up_bluetooth
        print_notes
    """)
    assert ("serving" in said) == is_set_up
    assert note in said if note else "Note" not in said
