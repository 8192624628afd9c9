"""The states that a coin acceptor or a note validator can be in, in plain words."""

from enum import Enum


class Condition(Enum):
    """Each follows the device's name, as in "The coin acceptor is jammed"."""

    CHECKING = "is being checked"
    READY = "is ready"
    ABSENT = "was not found"
    SILENT = "has stopped answering"
    ENCRYPTED = "uses encryption"
    STRANGE = "is another kind of device"
    FOREIGN = "has no money of cash.country"
    JAMMED = "is jammed"
    NO_STACKER = "has no stacker"
    STACKER_FULL = "has a full stacker"
    FAULTY = "fails its self-check"

    @classmethod
    def after_self_check(cls, code: int) -> "Condition":
        known = {0: cls.READY, 39: cls.JAMMED, 44: cls.NO_STACKER, 45: cls.STACKER_FULL}
        return known.get(code, cls.FAULTY)

    @property
    def is_fault(self) -> bool:
        """One device is enough, so an absent one is no fault by itself."""
        return self in _REMEDIES

    @property
    def remedy(self) -> str:
        return _REMEDIES.get(self, "")


_REMEDIES = {
    Condition.SILENT: "Check its power and cable.",
    Condition.ENCRYPTED: "Turn that off with its maker's tool, or ask for unencrypted ccTalk.",
    Condition.STRANGE: "Coins must be at address 2, and notes at 40.",
    Condition.FOREIGN: "Change cash.country, or have the device reprogrammed.",
    Condition.JAMMED: "Open it and clear its path.",
    Condition.NO_STACKER: "Put the cash box back until it locks.",
    Condition.STACKER_FULL: "Empty it, and record the count with `kiosk cash --counted`.",
    Condition.FAULTY: "Look the code up in its manual. Clear its path, or switch it off and on.",
}
