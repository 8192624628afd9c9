"""What is on the screen, whatever its size."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from kiosk.console.visit import Menu, Panel, Question, Tone

_LINES_REMEMBERED = 25


@dataclass(frozen=True)
class Line:
    text: str
    tone: Tone = Tone.NEWS
    while_true: Callable[[], bool] | None = None


@dataclass
class Scene:
    title: str = ""
    play_money: bool = False
    panel: Panel = field(default_factory=Panel)
    menu: Menu | None = None
    celebration: str = ""  # a banner
    earlier: deque[str] = field(default_factory=lambda: deque(maxlen=_LINES_REMEMBERED))
    fresh: list[Line] = field(default_factory=list)  # said since the last answer
    paper: list[str] = field(default_factory=list)
    question: Question = field(default_factory=lambda: Question(""))
    entry: str = ""
    page: int = 0  # counts on past the last, which leads back to the first
    seconds_left: int | None = None  # set while warning of a time-out
    any_key_stays: bool = True

    @property
    def at_home(self) -> bool:
        return bool(self.menu and self.menu.is_home)

    @property
    def typed(self) -> str:
        return self.question.while_typing(self.entry)

    @property
    def shown_panel(self) -> Panel:
        if self.celebration:
            return Panel(banner=self.celebration)
        return self.menu.panel() if self.menu else self.panel

    def drop_what_is_untrue(self) -> None:
        self.fresh = [line for line in self.fresh if not line.while_true or line.while_true()]

    def close_exchange(self, answered: str) -> None:
        self.earlier += [*(line.text for line in self.fresh), answered]
        self.fresh, self.paper, self.celebration = [], [], ""

    def followed_by(self, menu: Menu) -> "Scene":
        """The menu, with this scene's last words still on show."""
        label = [Line(f"{self.title}, PLAY MONEY:")] if self.play_money else []
        fresh, paper = label + self.fresh, self.paper
        return Scene(menu.title, menu=menu, celebration=self.celebration, fresh=fresh, paper=paper)
