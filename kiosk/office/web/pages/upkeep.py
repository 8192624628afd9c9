"""The audit, and a backup."""

import logging
import tempfile
from pathlib import Path

from flask import Blueprint, redirect, render_template, send_file, url_for
from flask.typing import ResponseReturnValue

from kiosk.ledger.backup import back_up
from kiosk.ledger.office import audits
from kiosk.ledger.office.events import Role
from kiosk.office.web.access import AFRESH, page
from kiosk.office.web.context import books, user

log = logging.getLogger(__name__)
group = Blueprint("upkeep", __name__)


@page(group, "/audit", Role.VIEWER)
def show() -> str:
    return render_template("audit.html", audit=audits.latest(books()))


@page(group, "/audit/progress", Role.VIEWER, renews_itself=True)
def progress() -> ResponseReturnValue:
    audit = audits.latest(books())
    if not audit or audit.remarks is not None:
        return "", AFRESH
    return render_template("audit_progress.html", audit=audit)


@page(group, "/audit/start", Role.MANAGER, "POST")
def start_audit() -> ResponseReturnValue:
    audits.ask(books(), user().actor)
    return redirect(url_for("upkeep.show"), 303)


@page(group, "/backup", Role.MANAGER, "POST")
def backup() -> ResponseReturnValue:
    ledger = books()
    # Beside the books, as the temporary folder may be in memory. The open file outlives its name.
    with tempfile.TemporaryDirectory(dir=ledger.paths.database.parent) as folder:
        back_up(ledger, path := Path(folder, "backup.db"))
        size, file = path.stat().st_size, path.open("rb")
    log.info("Backup taken by %s", user().actor)
    name = f"office-{ledger.now():%Y-%m-%d-%H%M}.db"
    response = send_file(file, "application/vnd.sqlite3", as_attachment=True, download_name=name)
    response.content_length = size
    return response
