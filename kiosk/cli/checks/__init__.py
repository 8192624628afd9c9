"""What `doctor` checks. Each check gives what it found, or raises what is wrong."""


class Amiss(Exception):
    """Worth a warning, though it stops no sale."""
