"""Running the office: worker processes for requests, and one thread for what falls due."""

import ctypes
import logging
import os
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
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
_STOP_SECONDS = 5
_LONGEST_HEAD = 16_384
_PR_SET_PDEATHSIG = 1


def free_address(host: str, port: int) -> str:
    """Checked here, since granian would share a port that another of its kind has."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        with socket.create_server(address, family=family):
            return str(address[0])
    except OSError as error:
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise UsageError(f"Can't listen on {host}:{port}: {why}. Change office.listen.") from None


def serve(address: str, port: int, key: Path, make_api: Callable[[], Api]) -> None:
    """Until a signal. `make_api` is called in each worker, so it must be fit to be pickled."""
    Granian(
        "office",
        address,
        port,
        interface=Interfaces.ASGINL,
        workers=min(os.cpu_count() or 1, _MOST_WORKERS),
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(max_buffer_size=_LONGEST_HEAD),
        websockets=False,
        ssl_cert=key,
        ssl_key=key,
        log_enabled=False,
        respawn_failed_workers=True,
        workers_kill_timeout=_STOP_SECONDS,
    ).serve(target_loader=partial(_in_worker, make_api, os.getpid()), wrap_loader=False)


def _in_worker(make_api: Callable[[], Api], parent: int) -> Api:
    """One that outlived a killed server would take uploads, with nobody to seal at the draw."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        raise SystemExit
    return make_api()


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
