"""Failures that a person can act on. Each has the exit code that scripts rely on."""

ASK_STAFF = "Please ask staff"
INTERNAL_ERROR = "The kiosk met an internal error"
SEE_THE_LOG = f"{INTERNAL_ERROR}. See its log."


class KioskError(Exception):
    """The message is for staff. Customers see only `for_public`, which has no path or remedy."""

    exit_code = 1

    def __init__(self, message: str, for_public: str = "") -> None:
        super().__init__(message)
        self.for_public = for_public or ASK_STAFF


class Refused(KioskError):
    """The rules forbid it."""


class LedgerFault(KioskError):
    """The ledger can't be read or written."""


class UsageError(KioskError):
    """A bad argument, or settings that don't suit the printer or the open drawing."""

    exit_code = 2


class NotReady(KioskError):
    """The printer can't print, and nothing was issued."""

    exit_code = 3


class Uncertain(KioskError):
    """Something was or may have been done, so trying again could do it twice."""

    exit_code = 4
