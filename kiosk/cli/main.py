"""The `kiosk` command: parse, run, and turn a failure into one message and its exit code."""

import gc
import io
import os
import shutil
import sys
import textwrap

from kiosk.cli.arguments.parser import build_parser
from kiosk.errors import KioskError, UsageError
from kiosk.text import inert

_INTERRUPTED = 130


def main(argv: list[str] | None = None) -> int:
    for name in ("stdin", "stdout", "stderr"):  # in this order, each takes its own number again
        if getattr(sys, name) is None:  # closed by whoever started us
            setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: SIM115
    arguments = build_parser().parse_args(argv)
    # Only now, so that --help and --version don't wait for the libraries. What they build lives
    # until exit, so searching it for garbage is time wasted, both now and later.
    gc.disable()
    from config.loader import SettingsError
    from kiosk.cli.commands import run_command
    from kiosk.cli.output import discard, note
    from kiosk.logs import stderr_is_journal

    gc.freeze()
    gc.enable()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a currency sign must not fail in an ASCII locale
    try:
        exit_code = run_command(arguments)
        sys.stdout.flush()
    except (KioskError, SettingsError) as error:
        message = inert(str(error))
        note(f"<3>{message}" if stderr_is_journal() else message)
        if arguments.locked and sys.stdout.isatty() and not sys.stderr.isatty():
            # The service's screen would otherwise be blank. Clearing it stops restarts piling up.
            words = textwrap.fill(message, shutil.get_terminal_size().columns)
            print(f"\x1b[H\x1b[2J\nThe kiosk can't start.\n\n{words}")
        try:
            sys.stdout.flush()
        except OSError:
            discard(sys.stdout)
        return error.exit_code if isinstance(error, KioskError) else UsageError.exit_code
    except OSError as error:
        discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):  # which is no fault in `kiosk tickets | head`
            note(inert(str(error)))
        return KioskError.exit_code
    except KeyboardInterrupt:
        return _INTERRUPTED
    return exit_code
