"""The claim code: the only proof that a ticket was sold."""

import re
from random import Random

from kiosk.errors import UsageError

CODE_LENGTH = 16
_MOST_ADDED_DIGITS = 3


def check_digit(digits: str) -> str:
    """Luhn's: it catches any one wrong digit, and nearly any swap of neighbours."""
    total = 0
    for place, digit in enumerate(reversed(digits)):
        total += sum(divmod(int(digit) * (1 if place % 2 else 2), 10))
    return str(-total % 10)


def new_code(random: Random) -> str:
    digits = f"{random.randrange(10 ** (CODE_LENGTH - 1)):0{CODE_LENGTH - 1}}"
    return digits + check_digit(digits)


def in_fours(code: str) -> str:
    return " ".join(code[start : start + 4] for start in range(0, len(code), 4))


def without_separators(typed: str) -> str:
    return re.sub(r"[\s-]", "", typed)


def code_in_scan(scanned: str) -> str | None:
    """A code, without whatever the scanner adds. That may even be digits, as `]I0` for ITF is."""
    for number in re.findall(f"(?:[Ii][013](?=[0-9]{{{CODE_LENGTH}}}))?([0-9]+)", scanned):
        spare = len(number) - CODE_LENGTH
        for start in range(spare + 1) if spare <= _MOST_ADDED_DIGITS else ():
            code: str = number[start : start + CODE_LENGTH]
            if not spare or _passes_check(code):
                return code
    return None


def _passes_check(code: str) -> bool:
    return code[-1] == check_digit(code[:-1])


def parse_code(typed: str) -> str:
    """The errors never repeat what was typed, since that may be most of a real code."""
    code = without_separators(typed)
    if not code.isdigit():
        code = code_in_scan(code) or code
    if not re.fullmatch(f"[0-9]{{{CODE_LENGTH}}}", code):
        raise UsageError(f"A code has {CODE_LENGTH} digits. It is at the foot of the ticket.")
    if not _passes_check(code):
        raise UsageError("That code has a typing slip. Check each digit and try again.")
    return code
