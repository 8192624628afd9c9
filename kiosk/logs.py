"""Where log lines go: to the journal or a file, and never to a screen."""

import logging
import logging.handlers
import os
import sys
import syslog
from collections.abc import Callable
from contextlib import suppress
from io import TextIOWrapper
from pathlib import Path

from kiosk.files import open_private
from kiosk.text import inert

_PRIORITIES = {
    logging.INFO: syslog.LOG_INFO,
    logging.WARNING: syslog.LOG_WARNING,
    logging.ERROR: syslog.LOG_ERR,
}
_FILE_BYTES = 5_000_000


def stderr_is_journal() -> bool:
    status = os.fstat(2)
    return os.environ.get("JOURNAL_STREAM") == f"{status.st_dev}:{status.st_ino}"


def start_logging(log_file: Path, journal: bool, use_stderr: bool) -> None:
    handler: logging.Handler
    if stderr_is_journal():
        handler = _Lines(lambda priority, line: print(f"<{priority}>{line}", file=sys.stderr))
    elif journal:
        syslog.openlog("lottery-kiosk", syslog.LOG_PID, syslog.LOG_DAEMON)
        handler = _Lines(syslog.syslog)
    elif use_stderr:
        handler = _Lines(lambda _, line: print(line, file=sys.stderr))
    else:
        handler = _PrivateFile(log_file, maxBytes=_FILE_BYTES, backupCount=3, delay=True)
    handler.addFilter(_make_inert)
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(message)s"
        if isinstance(handler, _PrivateFile)
        else "%(message)s",
        handlers=[handler],
        level=logging.INFO,
        force=True,
    )
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # a full disk must not spill tracebacks over the screen


def _make_inert(record: logging.LogRecord) -> bool:
    """Free text, such as a reason, must not be able to forge a line."""
    record.msg, record.args = inert(record.getMessage()), None
    return True


class _Lines(logging.Handler):
    def __init__(self, write: Callable[[int, str], None]) -> None:
        super().__init__()
        self._write = write

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            for line in self.format(record).splitlines():
                self._write(_PRIORITIES.get(record.levelno, syslog.LOG_CRIT), line)


class _PrivateFile(logging.handlers.RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        path = Path(self.baseFilename)
        return open(open_private(path, os.O_WRONLY | os.O_APPEND), "a", encoding="utf-8")
