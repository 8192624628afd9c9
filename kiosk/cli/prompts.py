"""Questions for the person at the command line."""

import getpass
import sys

from kiosk.errors import Refused
from kiosk.lottery.codes import parse_code

_LONGEST_ANSWER = 1000


def _read_line() -> str:
    return sys.stdin.buffer.readline(_LONGEST_ANSWER).decode("utf-8-sig", "replace").strip()


def ask_unseen(prompt: str) -> str:
    if not sys.stdin.isatty():
        return _read_line()
    try:
        return getpass.getpass(prompt).strip()
    except (EOFError, UnicodeDecodeError):
        return ""


def code_from(words: list[str]) -> str:
    return parse_code(" ".join(words) or ask_unseen("Code (not shown): "))


def require_confirmation(question: str, already_given: bool) -> None:
    sys.stdout.flush()  # if what is being confirmed can't be shown, nothing is changed
    if already_given:
        return
    if not sys.stdin.isatty():
        raise Refused("Nothing was recorded: with no terminal to confirm at, this needs --yes.")
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if _read_line().lower() not in ("y", "yes", "1"):
        raise Refused("Nothing was recorded.")
