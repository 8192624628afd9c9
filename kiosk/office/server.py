"""Running the office: worker processes for requests, and one thread for what falls due."""

import atexit
import ctypes
import logging
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings

from kiosk.errors import KioskError, UsageError
from kiosk.ledger.mirror_keeper import MirrorKeeper
from kiosk.ledger.office import closing
from kiosk.ledger.store import Ledger
from kiosk.office.api import Api

log = logging.getLogger(__name__)

_MOST_WORKERS = 4
_TICK_SECONDS = 0.5
_RETRY_SECONDS = 0.05
_STOP_SECONDS = 5
_LONGEST_HEAD = 16_384
_PR_SET_PDEATHSIG = 1


def free_address(host: str, port: int, setting: str) -> tuple[str, int]:
    """Checked here, since granian would share a port that another of its kind has."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        with socket.create_server(address, family=family):
            return str(address[0]), port
    except OSError as error:
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise UsageError(f"Can't listen on {host}:{port}: {why}. Change {setting}.") from None


@dataclass(frozen=True)
class Listener:
    """All of it is pickled, to be used in other processes."""

    address: str
    port: int
    certificate: Path | None
    key: Path | None
    make_api: Callable[[], Api]
    workers: int = min(os.cpu_count() or 1, _MOST_WORKERS)


@contextmanager
def also_serving(listener: Listener) -> Iterator[None]:
    """In a process of its own, as a granian server has one address."""
    process = multiprocessing.get_context("spawn").Process(
        target=_serve_for, args=(listener, os.getpid())
    )
    process.start()
    try:
        while not _is_listening(listener):
            process.join(_RETRY_SECONDS)
            if not process.is_alive():
                raise UsageError("The pages can't be served on office.web_listen. See the log.")
        yield
    finally:
        process.terminate()
        process.join()


def _is_listening(listener: Listener) -> bool:
    with suppress(OSError), socket.create_connection((listener.address, listener.port)):
        return True
    return False


def _serve_for(listener: Listener, parent: int) -> None:
    _die_with(parent)
    serve(listener)


def serve(listener: Listener) -> None:
    """Until a signal."""
    Granian(
        "office",
        listener.address,
        listener.port,
        interface=Interfaces.ASGINL,
        workers=listener.workers,
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(max_buffer_size=_LONGEST_HEAD),
        websockets=False,
        ssl_cert=listener.certificate,
        ssl_key=listener.key,
        log_enabled=False,
        respawn_failed_workers=True,
        workers_kill_timeout=_STOP_SECONDS,
    ).serve(target_loader=partial(_in_worker, listener.make_api, os.getpid()), wrap_loader=False)


def _in_worker(make_api: Callable[[], Api], parent: int) -> Api:
    _die_with(parent)
    atexit.register(os._exit, 0)  # granian's threads abort if they meet Python shutting down
    return make_api()


def _die_with(parent: int) -> None:
    """A worker left by a killed server would take uploads, with nobody to seal at the draw."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        raise SystemExit


def keep_watch(ledger: Ledger, keeper: MirrorKeeper, stop: threading.Event) -> None:
    last_look: datetime | None = None
    trouble = None
    while not stop.is_set():
        try:
            last_look = closing.keep_time(ledger, last_look)
            if ledger.mirror_lags():  # behind another server's writes
                ledger.prove_usable()
            trouble = None
        except Exception as error:
            if str(error) != trouble:
                log.error("%s", error, exc_info=not isinstance(error, KioskError))
            trouble = str(error)
        with suppress(OSError):
            keeper.update()
        stop.wait(_TICK_SECONDS)
