"""What an audit has to say."""

from dataclasses import dataclass

from kiosk.errors import LedgerFault
from kiosk.ledger.faults import LedgerProblem, Problem

_NOT_THE_BOOKS = (
    Problem.DISK_FULL,
    Problem.FORBIDDEN,
    Problem.LOCKED,
    Problem.UNREACHABLE,
    Problem.NEWER,
)


@dataclass(frozen=True)
class Remark:
    text: str
    is_finding: bool = True


def noted(text: str) -> Remark:
    """Worth knowing, but nothing wrong."""
    return Remark(text, is_finding=False)


def as_finding(fault: LedgerFault) -> Remark:
    """One that only kept the audit from looking says nothing of the books, and is raised again."""
    if isinstance(fault, LedgerProblem) and fault.problem in _NOT_THE_BOOKS:
        raise fault
    return Remark(str(fault))
