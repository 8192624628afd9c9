"""The mini-lottery: bet on one number, until it comes up or the money is gone."""

from config.schema import MiniLotterySettings
from kiosk.console import art
from kiosk.console.games.chance import Roll
from kiosk.console.visit import Panel, Question, Visit


async def play(rules: MiniLotterySettings, sign: str, visit: Visit, roll: Roll) -> None:
    visit.say(
        "Welcome to the Mini-Lottery!!!",
        f"You have {sign}{rules.balance}. Each bet costs {sign}{rules.bet}, "
        f"and the prize is {sign}{rules.prize}.",
    )
    drawn = None
    for bets in range(1, rules.balance // rules.bet + 1):
        balance = rules.balance - (bets - 1) * rules.bet
        facts = [f"Balance {sign}{balance}   Prize {sign}{rules.prize}"]
        visit.show(Panel(facts, art.large(str(drawn or "?"), 38)))
        visit.say(f"This is bet # {bets}")
        pick = await visit.ask_number(
            Question(f"Pick a number between 1 and {rules.highest} -> "),
            range(1, rules.highest + 1),
            again=Question("Invalid number! Please try again -> "),
        )
        drawn = roll(rules.highest)
        visit.say(f"Number Drawn was: {drawn}")
        if pick == drawn:
            visit.say("The numbers match! You win!", "Game over !!!")
            visit.say(f"You spent {sign}{bets * rules.bet} to win {sign}{rules.prize}")
            return
        visit.say("Sorry, no match.")
    visit.say("Game over !!!", "Oops! You're BROKE! Better luck next time!")
