"""A scanner or a keypad on a `Console`, sending evdev events as the kernel would."""

import asyncio

import pytest

from drivers.console.scans import DeviceScanReader

ecodes = pytest.importorskip("evdev").ecodes


def plain(digits):
    return list(digits)


def french(digits):
    return [f"LEFTSHIFT+{digit}" for digit in digits]


def alt_codes(text):
    return ["LEFTALT+" + "+".join(f"KP{d}" for d in f"{ord(c):03}") for c in text]


class Keyboard:
    def __init__(self, console):
        from drivers.console.evdev_keys import KeyTranslator

        self._shop = console.shop
        self.translator = KeyTranslator(DeviceScanReader(console.visit.press, console.visit.scan))

    def type(self, *chords, pause=0.002, then_wait=1):
        """A chord is key names, such as `LEFTCTRL+B`, of which the first is held throughout."""

        async def send():
            for chord in chords:
                held, *others = (ecodes.ecodes[f"KEY_{name}"] for name in chord.split("+"))
                taps = [(code, value) for code in others for value in (1, 0)]
                for code, value in [(held, 1), *taps, (held, 0)]:
                    self.translator.take(code, value, self._shop.loop.time())
                    await asyncio.sleep(pause)
            await asyncio.sleep(then_wait)

        self._shop.run(send())
