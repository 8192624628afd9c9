"""Starting the one event loop, and stopping it in good order."""

import asyncio
import selectors
import signal
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")
Work = Coroutine[Any, Any, None]


def run_loop(main: Coroutine[Any, Any, T]) -> T:
    """On `select`, which unlike epoll also takes a file or /dev/null as standard input."""
    with asyncio.Runner(
        loop_factory=lambda: asyncio.SelectorEventLoop(selectors.SelectSelector())
    ) as runner:
        return runner.run(main)


def stop_on_signals(interrupt: bool = True) -> asyncio.Event:
    stop = asyncio.Event()
    numbers = [signal.SIGTERM, signal.SIGINT] if interrupt else [signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)
    for number in numbers:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


async def until_first_ends(*works: Work, then: Callable[[], Awaitable[None]] | None = None) -> None:
    """Run all until one ends or fails. `then` runs before the others are cancelled."""
    tasks = [asyncio.create_task(work) for work in works]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        if then:
            await then()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in ended:
        task.result()
