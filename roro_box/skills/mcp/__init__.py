"""MCP in both directions. Only `child`, `client` and `serving` import the SDK, which is large."""

import asyncio
import importlib
import logging
from typing import Literal

# The SDK's log quotes messages, which hold what people said.
logging.getLogger("mcp").setLevel(logging.CRITICAL)


async def load(module: Literal["client", "serving"]) -> None:
    """Imports it off the event loop, so that an import statement afterwards costs nothing."""
    await asyncio.to_thread(importlib.import_module, f"{__name__}.{module}")
