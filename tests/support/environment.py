"""Keeping this machine's settings, ledger and service manager out of a run."""

import os
import time
from contextlib import contextmanager
from unittest.mock import patch

_OURS = ("KIOSK_", "MAX_VAL", "MAX_ROWS", "NUM_NUMS", "STATE_DIRECTORY", "NOTIFY_", "WATCHDOG_")


@contextmanager
def isolated(folder, **variables):
    """The state folder is then `lottery-kiosk` inside `folder`."""
    others = {
        name: value for name, value in os.environ.items() if not name.upper().startswith(_OURS)
    }
    ours = {"KIOSK_CONFIG": os.devnull, "XDG_STATE_HOME": str(folder), "TZ": "UTC"}
    with patch.dict(os.environ, others | ours | variables, clear=True):
        time.tzset()
        yield
