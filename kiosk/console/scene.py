"""What is on the screen, whatever its size."""

from collections import deque
from dataclasses import dataclass, field

from kiosk.console.visit import Menu, Panel, Question

_LINES_REMEMBERED = 25


@dataclass(frozen=True)
class Line:
    text: str
    urgent: bool = False


@dataclass
class Scene:
    title: str = ""
    play_money: bool = False
    panel: Panel = field(default_factory=Panel)
    menu: Menu | None = None
    earlier: deque[str] = field(default_factory=lambda: deque(maxlen=_LINES_REMEMBERED))
    fresh: list[Line] = field(default_factory=list)  # said since the last answer
    paper: list[str] = field(default_factory=list)
    question: Question = field(default_factory=lambda: Question(""))
    entry: str = ""
    seconds_left: int | None = None  # set while warning of a time-out
    any_key_stays: bool = True

    @property
    def at_home(self) -> bool:
        return bool(self.menu and self.menu.is_home)

    @property
    def typed(self) -> str:
        return self.question.while_typing(self.entry)

    def close_exchange(self, answered: str) -> None:
        self.earlier += [*(line.text for line in self.fresh), answered]
        self.fresh, self.paper = [], []

    def followed_by(self, menu: Menu) -> "Scene":
        """The menu, with this scene's last words still on show."""
        label = [Line(f"{self.title}, PLAY MONEY:")] if self.play_money else []
        panel = Panel(art=menu.art)
        return Scene(menu.title, panel=panel, menu=menu, fresh=label + self.fresh, paper=self.paper)
