"""Telling systemd how the service is doing. Outside a service this does nothing."""

import asyncio
import math
import os
import socket
from contextlib import suppress


def notify(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        address = "\0" + address[1:] if address.startswith("@") else address
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
            channel.sendto(message.encode(), socket.MSG_DONTWAIT, address)


async def feed_watchdog() -> None:
    """Runs on the main loop: a thread would go on feeding it while the console hung."""
    seconds = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 or math.inf
    while True:
        notify("WATCHDOG=1")
        await asyncio.sleep(seconds / 3)
