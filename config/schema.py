"""Every setting, with its default and its limits."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from config.cash import CashSettings, cash_conflicts
from config.lottery import DrawingSettings, PrizeTable, SalesSettings, lottery_conflicts
from config.office import OfficeSettings, office_conflicts
from config.values import ANY_CASE, Conflict, Folder, Section, Text, Whole, listed, switch, whole

GameName = Annotated[Literal["high-low", "dice", "mini-lottery"], ANY_CASE]


class PrinterSettings(Section):
    driver: Annotated[Literal["dummy", "serial", "usb"], ANY_CASE] = Field(
        default="dummy", description='"dummy", "serial" or "usb"'
    )
    device: Text = Field(
        default="", description='a path under /dev, or a USB id such as "04b8:0202"'
    )
    baud: Whole = whole(9600, 300, 1_000_000)
    parity: Annotated[Literal["none", "even", "odd"], ANY_CASE] = Field(
        default="none", description='"none", "even" or "odd"'
    )
    flow_control: Annotated[Literal["none", "rtscts", "xonxoff"], ANY_CASE] = Field(
        default="none", description='"none", "rtscts" or "xonxoff"'
    )
    profile: Text = Field(default="default", description="the name of a python-escpos profile")
    columns: Whole | None = whole(None, 30, 96)
    cut: bool | None = switch(None)
    status: bool = switch(True)
    sell_when_low: bool = switch(False)
    mm_per_second: Whole = whole(15, 10, 1000)


class TicketSettings(Section):
    top_margin: Whole = whole(5, 0, 50)
    left_margin: Whole = whole(3, 0, 50)
    barcode: bool = switch(True)
    footer: Annotated[
        tuple[Annotated[Text, Field(max_length=120)], ...], BeforeValidator(listed)
    ] = Field(
        default=(), max_length=10, description="a list of up to 10 lines of 120 plain characters"
    )
    form_lines: Whole | None = whole(None, 1, 250)
    line_spacing: Whole | None = whole(None, 24, 127)
    black_mark: bool = switch(False)


class ConsoleSettings(Section):
    idle_seconds: Whole = whole(60, 1, 86_400)
    games: Annotated[tuple[GameName, ...], BeforeValidator(partial(listed, separator=","))] = Field(
        default=("high-low", "dice", "mini-lottery"),
        description='a list of any of "high-low", "dice" and "mini-lottery"',
    )


class HighLowSettings(Section):
    balance: Whole = whole(1000, 1, 1_000_000)
    lowest: Whole = whole(1, 0, 999_999)
    highest: Whole = whole(100, 1, 1_000_000)
    guesses: Whole = whole(6, 1, 30)


class DiceSettings(Section):
    max_roll: Whole = whole(6, 1, 9999)


class MiniLotterySettings(Section):
    balance: Whole = whole(10, 1, 1_000_000)
    bet: Whole = whole(1, 1, 1_000_000)
    prize: Whole = whole(500, 1, 1_000_000)
    highest: Whole = whole(999, 1, 9999)


def _default_state_dir() -> Path:
    if from_systemd := os.environ.get("STATE_DIRECTORY"):
        return Path(from_systemd.split(":")[0])
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "lottery-kiosk"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        frozen=True,
        coerce_numbers_to_str=True,
        env_prefix="KIOSK_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        enable_decoding=False,
    )

    max_val: Whole = whole(53, 1, 9999)
    num_nums: Whole = whole(6, 1, 64)
    max_rows: Whole = whole(5, 1, 10)
    seed_source: Annotated[Literal["random", "clock"], ANY_CASE] = Field(
        default="random", description='"random" or "clock"'
    )
    name: Text = Field(default="", max_length=60, description="up to 60 plain characters")
    terminal: Text = Field(
        default="T1", min_length=1, max_length=16, description="1 to 16 plain characters"
    )
    state_dir: Folder = Field(default_factory=_default_state_dir, description="a folder's path")
    mirror_dir: Folder | None = Field(default=None, description="a folder's path")
    journal: bool = switch(False)
    printer: PrinterSettings = PrinterSettings()
    ticket: TicketSettings = TicketSettings()
    console: ConsoleSettings = ConsoleSettings()
    high_low: HighLowSettings = HighLowSettings()
    dice: DiceSettings = DiceSettings()
    mini_lottery: MiniLotterySettings = MiniLotterySettings()
    drawing: DrawingSettings = DrawingSettings()
    sales: SalesSettings = SalesSettings()
    cash: CashSettings = CashSettings()
    office: OfficeSettings = OfficeSettings()
    prizes: PrizeTable = Field(
        default={},
        description='a count of matches, such as 3 or "5+bonus", = an amount such as "5.00" or '
        '{ pot = "1000.00" }',
    )

    @property
    def demo(self) -> bool:
        return self.printer.driver == "dummy"

    @property
    def ledger_file(self) -> Path:
        return self.state_dir / ("demo.db" if self.demo else "ledger.db")

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings  # the file's values arrive as arguments

    def conflicts(self) -> Iterator[Conflict]:
        """Settings that are each in range but don't work together, and what is wrong."""
        if self.num_nums > self.max_val:
            yield (
                [("num_nums",), ("max_val",)],
                f"NUM_NUMS ({self.num_nums}) is above MAX_VAL ({self.max_val}), but a row has no "
                f"repeats. Use a NUM_NUMS from 1 to {self.max_val}",
            )
        yield from lottery_conflicts(self)
        yield from cash_conflicts(self)
        yield from office_conflicts(self.office)
        if not self.demo and not self.printer.device:
            yield (
                [("printer", "driver")],
                f'printer.driver = "{self.printer.driver}" needs printer.device. '
                "`kiosk doctor` lists likely devices",
            )
        if self.mirror_dir and os.path.realpath(self.mirror_dir) == os.path.realpath(
            self.state_dir
        ):
            yield (
                [("mirror_dir",), ("state_dir",)],
                "mirror_dir is state_dir, which has the mirror already. Use another disk",
            )
        if self.high_low.lowest > self.high_low.highest:
            yield (
                [("high_low", "lowest"), ("high_low", "highest")],
                f"high_low.lowest is above high_low.highest. Use 0 to {self.high_low.highest}",
            )
        if self.mini_lottery.bet > self.mini_lottery.balance:
            yield (
                [("mini_lottery", "bet"), ("mini_lottery", "balance")],
                "mini_lottery.bet is above mini_lottery.balance. "
                f"Use 1 to {self.mini_lottery.balance}",
            )
