"""The C library's `srand` and `rand`, as glibc has them, so that a few lines of C can audit us."""

from collections.abc import Iterator

_MODULUS = 2**31 - 1
_WARM_UP = 310


def rand(seed: int) -> Iterator[int]:
    """What `rand()` returns after `srand(seed)`, without end."""
    word = seed or 1
    words = [word]
    if word >= 2**31:  # glibc holds the seed in a signed integer
        word -= 2**32
    for _ in range(30):
        word = word * 16807 % _MODULUS
        words.append(word)

    # From here each word is the sum of those 31 and 3 places back. Python's integers don't
    # overflow, so cutting to 32 bits can wait until a word is used.
    words += words[:3]
    for _ in range(_WARM_UP):
        words.append(words[-31] + words[-3])
    while True:
        word = (words[-31] + words[-3]) & 0xFFFFFFFF
        words.append(word)
        yield word >> 1


def scaled(value: int, highest: int) -> int:
    """A result of `rand()` as a number from 1 to `highest`."""
    return 1 + int(value * (highest / 2**31))
