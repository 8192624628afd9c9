"""Large digits, dice and gauges, from characters that every console font has."""

BLOCK = "█"
_NAMES = "0123456789/•?,. €£"
_FONT = (
    "### .#. ### ### #.# ### ### ### ### ### ..# ... ### .. . . ..### ..###",
    "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.# ..# ... ..# .. . . .#... .#...",
    "#.# .#. ### ### ### ### ### ..# ### ### .#. .#. .## .. . . ####. ####.",
    "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..# #.. ... ... .# . . .#... .#...",
    "### ### ### ### ..# ### ### ..# ### ### #.. ... .#. #. # . ..### #####",
)
_GLYPHS = [dict(zip(_NAMES, row.split(), strict=True)) for row in _FONT]
_PIPS = {1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568"}  # cells of a 3 by 3 grid


def large(text: str, width: int) -> list[str]:
    """Five rows high, and as broad as fits. Text that is still too long loses its start."""
    scale = 2 if fits(text, width // 2) else 1
    while not fits(text, width) and text[1:]:
        text = text[1:]
    dots = str.maketrans({"#": BLOCK * scale, ".": " " * scale})
    return [row.translate(dots) for row in _dots(text)]


def fits(text: str, width: int) -> bool:
    return len(_dots(text)[0]) <= width


def _dots(text: str) -> list[str]:
    return [".".join(row.get(c, row["?"]) for c in text) for row in _GLYPHS]


def as_banner(cents: int, currency: str) -> str:
    """An amount, in the characters that can be drawn large."""
    sign = currency if currency in ("€", "£") else ""  # five rows are too few for $
    return f"{sign}{cents // 100:,}{f'.{cents % 100:02}' if cents % 100 else ''}"


def boxed(lines: list[str], width: int) -> list[str]:
    return [f"┌{'─' * width}┐", *(f"│{line:^{width}}│" for line in lines), f"└{'─' * width}┘"]


def die(value: int) -> list[str]:
    if value not in _PIPS:
        return boxed(large(str(value), 15), 15)
    pips = [BLOCK * 2 if str(cell) in _PIPS[value] else "  " for cell in range(9)]
    top, middle, bottom = ("  ".join(pips[start : start + 3]) for start in (0, 3, 6))
    return boxed([top, "", middle, "", bottom], 14)


def gauge(whole: range, part: range, width: int = 36) -> list[str]:
    """A bar in which `part` of the whole is filled."""
    first = (part.start - whole.start) * width // len(whole)
    end = -(-(part.stop - whole.start) * width // len(whole))
    bar = "".join(BLOCK if first <= cell < end else "─" for cell in range(width))
    return [bar, f"{whole[0]:<{width // 2}}{whole[-1]:>{width // 2}}"]
