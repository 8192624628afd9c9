"""`kiosk office restore`, which also moves an office from one database to the other."""

from argparse import Namespace
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from kiosk.cli import output
from kiosk.cli.progress import metered
from kiosk.cli.prompts import require_confirmation
from kiosk.cli.setup import Setup
from kiosk.cli.upkeep import contents_of
from kiosk.ledger import journal
from kiosk.ledger.restore.restoration import prepared
from kiosk.ledger.restore.sources import Source
from kiosk.office.postgres import PostgresLedger
from kiosk.text import inert

_LOSS = (
    "No whole mirror survives, so whatever the office did after that is missing: seals, results, "
    "payments, joinings and revocations. Its log has a line for each. Terminals will send their "
    "own records again. Revoke again any that was revoked since, "
    "and remove again any user."
)
_FROZEN = (
    "Payments, results and joining are frozen. Let the terminals call, look over `kiosk office "
    "terminals`, and then run `kiosk office resume`."
)


def restore(setup: Setup, arguments: Namespace) -> int:
    ledger, present, load = setup.ledgers.connection(), None, None
    now = setup.ledgers.clock.now().replace(microsecond=0)
    with ExitStack() as stack:
        if isinstance(ledger, PostgresLedger):
            load = partial(ledger.replace_with, now=now)
            if books := stack.enter_context(ledger.held_for_restore()):
                lines = partial(journal.lines_after, books, 0)
                # Not live: it may itself have been put back from one of PostgreSQL's backups.
                present = Source(Path(ledger.name), lines, is_ours=True, is_live=False)
        restoration = stack.enter_context(
            prepared(setup.paths, arguments.file, None, metered("Rebuilding"), present)
        )
        rebuilt = restoration.rebuilt
        output.write_lines(map(inert, contents_of(rebuilt)))
        output.write_lines([] if rebuilt.is_whole else [_LOSS])
        require_confirmation("Set the present books aside, and use these?", arguments.yes)
        aside = restoration.put_in_place(now, setup.actor, load)
    with output.after_change("The office is restored."):
        setup.ledgers.upgraded().prove_usable()  # which writes its mirror
        print(inert(f"Restored into {ledger.name}. The old files are in {aside}."))
        print(_FROZEN)
    return 0
