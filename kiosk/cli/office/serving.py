"""`kiosk office serve`."""

import logging
import threading
from argparse import Namespace
from contextlib import ExitStack, closing, suppress
from functools import partial
from random import SystemRandom
from typing import cast

from werkzeug.middleware.proxy_fix import ProxyFix

from config.office import host_and_port
from config.schema import Settings
from drivers import systemd
from kiosk.cli.office import demo
from kiosk.cli.office.setup import OfficeSetup
from kiosk.cli.setup import Setup
from kiosk.errors import Refused, UsageError
from kiosk.ledger.mirror_keeper import MirrorKeeper
from kiosk.ledger.office import programme, users
from kiosk.ledger.office.events import TermsSet
from kiosk.ledger.store import Ledger
from kiosk.link.https import HttpsWire
from kiosk.link.messages import Unavailable
from kiosk.logs import start_logging
from kiosk.office import server
from kiosk.office.api import Api
from kiosk.office.certificate import fingerprint_in, own_fingerprint, require_usable, signing_key
from kiosk.office.chores import do_chores
from kiosk.office.server import Listener
from kiosk.office.service import Service
from kiosk.office.web.app import create_app
from kiosk.office.web.context import Site

log = logging.getLogger(__name__)

_LOCK_SECONDS = 5
_RETRY_SECONDS = 0.05


def serve(setup: Setup, arguments: Namespace) -> int:
    if arguments.simulate and not arguments.demo:
        raise UsageError("Simulated terminals go only with --demo.")
    _log_as_server(setup)
    settings, stop = setup.settings, threading.Event()
    main, pages = _listeners(setup)
    running = Refused(
        f"Another server is running on {settings.state_dir}. A second needs a state_dir of its own."
    )
    with ExitStack() as stack:
        stack.enter_context(setup.paths.printer_lock().held(_LOCK_SECONDS, running))
        ledger = setup.ledgers.for_writing(on_time=False)
        wanted = TermsSet(
            terms=setup.policy.terms.to_json(),
            offline_hours=settings.office.offline_hours,
            is_demo=arguments.demo,
            certificate=own_fingerprint(ledger, may_change=arguments.new_certificate),
        )
        if arguments.simulate and not ledger.exists():
            demo.make_past(setup, arguments.simulate, wanted)
        programme.set_terms(ledger, wanted, setup.actor)

        def once_serving() -> None:
            if _wait_for_workers(settings.office.own_url, wanted.certificate, stop):
                if arguments.simulate:
                    demo.start(setup, arguments.simulate, wanted.certificate, stop)
                _announce(settings, ledger, wanted.is_demo)
                server.keep_watch(ledger, MirrorKeeper(setup.ledgers.connection()), stop)

        chores = partial(do_chores, setup.ledgers.connection(), setup.ledgers.connection(), stop)
        for work in (once_serving, chores):
            (thread := threading.Thread(target=work, daemon=True)).start()
            stack.callback(thread.join, _LOCK_SECONDS)
        stack.callback(stop.set)
        if pages:
            stack.enter_context(server.also_serving(pages))
        server.serve(main)
    log.info("The office has stopped")
    return 0


def _listeners(setup: Setup) -> tuple[Listener, Listener | None]:
    """The one that terminals call, and any that has only the pages."""
    office, key, api = setup.settings.office, setup.paths.key, partial(_api_for, setup.settings)
    address = server.free_address(*host_and_port(office.listen), "office.listen")
    main = Listener(*address, key, key, partial(api, takes_terminals=True))
    if not office.web_listen:
        return main, None
    certificate, key = office.web_certificate, office.web_key or office.web_certificate or key
    if certificate:
        require_usable(certificate, key)
    address = server.free_address(*host_and_port(office.web_listen), "office.web_listen")
    pages_alone = partial(api, takes_terminals=False)
    return main, Listener(*address, certificate, certificate and key, pages_alone, workers=1)


def _announce(settings: Settings, ledger: Ledger, is_demo: bool) -> None:
    words = f"{'DEMO office' if is_demo else 'Office'} at {_url_of(settings)}"
    if not users.user_count(ledger):
        log.warning("To use the pages, make a manager: kiosk office user NAME --role manager")
    log.info(
        "%s, with its books in %s. Its pages are at %s",
        words,
        ledger.name,
        settings.office.pages_url,
    )
    systemd.notify(f"READY=1\nSTATUS={words}")


def _url_of(settings: Settings) -> str:
    return settings.office.terminals_url or settings.office.own_url


def _wait_for_workers(url: str, fingerprint: str, stop: threading.Event) -> bool:
    """Until they answer, no terminal can report, so none may be sealed out for being missing."""
    while not stop.wait(_RETRY_SECONDS):
        with suppress(Unavailable), closing(HttpsWire(url, fingerprint)) as wire:
            return bool(wire.request("GET", "/health", b"", {}))
    return False


def _api_for(settings: Settings, takes_terminals: bool) -> Api:
    """In a worker process."""
    setup, own, office = OfficeSetup(settings), threading.local(), settings.office
    _log_as_server(setup)

    def service() -> Service:
        if not hasattr(own, "service"):
            own.service = Service(setup.ledgers.connection(), SystemRandom())
        return cast(Service, own.service)

    name, key = settings.name or "Lottery office", setup.paths.key
    site = Site(name, lambda: service().ledger, office.terminals_url, fingerprint_in(key))
    is_https = takes_terminals or bool(office.web_certificate)
    pages = create_app(site, signing_key(key), is_https)
    # Only this machine reaches plain HTTP, so what it says of a caller is believed.
    return Api(service, pages if is_https else ProxyFix(pages), takes_terminals)


def _log_as_server(setup: Setup) -> None:
    start_logging(setup.paths.beside(".log"), setup.settings.journal, use_stderr=True)
