import sys
from pathlib import Path

if not __package__:  # run as a folder, which puts the package's inside on the path
    sys.path[0] = str(Path(__file__).resolve().parents[1])

from software_satellite.command import app

app()
