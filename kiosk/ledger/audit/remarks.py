"""What an audit has to say."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Remark:
    text: str
    is_finding: bool = True


def noted(text: str) -> Remark:
    """Worth knowing, but nothing wrong."""
    return Remark(text, is_finding=False)
