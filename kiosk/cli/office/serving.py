"""`kiosk office serve`."""

import logging
import threading
from argparse import Namespace
from contextlib import ExitStack, closing, suppress
from functools import partial
from random import SystemRandom

from config.schema import Settings
from drivers import systemd
from kiosk.cli.office.setup import OfficeSetup
from kiosk.cli.setup import Setup
from kiosk.errors import Refused, UsageError
from kiosk.ledger.mirror_keeper import MirrorKeeper
from kiosk.ledger.office import programme
from kiosk.ledger.office.events import TermsSet
from kiosk.link.https import HttpsWire
from kiosk.link.messages import Unavailable
from kiosk.logs import start_logging
from kiosk.office import server
from kiosk.office.api import Api
from kiosk.office.certificate import own_fingerprint
from kiosk.office.service import Service

log = logging.getLogger(__name__)

_LOCK_SECONDS = 5
_RETRY_SECONDS = 0.05


def serve(setup: Setup, arguments: Namespace) -> int:
    if arguments.simulate and not arguments.demo:
        raise UsageError("Simulated terminals go only with --demo.")
    settings = setup.settings
    _log_as_server(setup)
    host, port = settings.office.host_and_port
    running = Refused(
        f"Another server is running on {settings.state_dir}. A second needs a state_dir of its own."
    )
    with ExitStack() as stack:
        address = server.free_address(host, port)
        stack.enter_context(setup.paths.printer_lock().held(_LOCK_SECONDS, running))
        ledger = setup.ledgers.for_writing(on_time=False)
        wanted = TermsSet(
            terms=setup.policy.terms.to_json(),
            offline_hours=settings.office.offline_hours,
            is_demo=arguments.demo,
            certificate=own_fingerprint(ledger, may_change=arguments.new_certificate),
        )
        programme.set_terms(ledger, wanted, setup.actor)
        stop, keeper = threading.Event(), MirrorKeeper(setup.ledgers.connection())

        def once_serving() -> None:
            if _wait_for_workers(settings.office.own_url, wanted.certificate, stop):
                words = f"{'DEMO office' if wanted.is_demo else 'Office'} at {_url_of(settings)}"
                log.info("%s, with its books in %s", words, ledger.name)
                systemd.notify(f"READY=1\nSTATUS={words}")
                if arguments.simulate:
                    from kiosk.cli.office.demo import start_terminals

                    start_terminals(setup, arguments.simulate, wanted.certificate, stop)
                server.keep_watch(ledger, keeper, stop)

        watch = threading.Thread(target=once_serving, daemon=True)
        watch.start()
        stack.callback(watch.join)
        stack.callback(stop.set)
        server.serve(address, port, setup.paths.key, partial(_api_for, settings))
    log.info("The office has stopped")
    return 0


def _url_of(settings: Settings) -> str:
    return settings.office.terminals_url or settings.office.own_url


def _wait_for_workers(url: str, fingerprint: str, stop: threading.Event) -> bool:
    """Until they answer, no terminal can report, so none may be sealed out for being missing."""
    while not stop.wait(_RETRY_SECONDS):
        with suppress(Unavailable), closing(HttpsWire(url, fingerprint)) as wire:
            return bool(wire.request("GET", "/health", b"", {}))
    return False


def _api_for(settings: Settings) -> Api:
    setup = OfficeSetup(settings)
    _log_as_server(setup)
    return Api(lambda: Service(setup.ledgers.connection(), SystemRandom()))


def _log_as_server(setup: Setup) -> None:
    start_logging(setup.paths.beside(".log"), setup.settings.journal, use_stderr=True)
