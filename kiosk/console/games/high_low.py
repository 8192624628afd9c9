"""High-low: bet, then find the secret number in as few guesses as possible."""

from config.schema import HighLowSettings
from kiosk.console import art
from kiosk.console.games.chance import Roll
from kiosk.console.visit import Panel, Question, Visit
from kiosk.text import whole_number


async def play(rules: HighLowSettings, sign: str, visit: Visit, roll: Roll) -> None:
    numbers = range(rules.lowest, rules.highest + 1)
    balance, rounds, wins = rules.balance, 0, 0
    visit.say(
        "Welcome to the high-low betting game.",
        f"You have {sign}{balance} to begin with.",
        f"Valid guesses are numbers between {rules.lowest} and {rules.highest}.",
    )
    while True:
        secret = numbers[roll(len(numbers)) - 1]
        visit.show(_panel(numbers, numbers, rules.guesses, f"{sign}{balance}"))
        bet = await visit.ask_number(
            Question("Please enter a bet: ", longest_shown=max(7, len(str(balance)))),
            range(1, balance + 1),
            "That isn't a valid bet!",
        )
        rounds += 1
        if guesses := await _guess(visit, numbers, secret, rules.guesses, f"{sign}{balance}"):
            wins += 1
            balance += bet // guesses
            visit.say(f"You just won {sign}{bet // guesses}")
        else:
            balance -= bet
            visit.say(f"Sorry... the correct answer was {secret}", f"You lost {sign}{bet}")
        visit.show(
            Panel([f"It was {secret}   Balance {sign}{balance}"], art.large(str(secret), 38))
        )
        visit.say(
            f"You have {sign}{balance}",
            f"You have won {100 * wins // rounds}% of the games you played",
        )
        if not balance:
            visit.say("You have no money left.")
        if not balance or not await visit.confirm("Play again?"):
            visit.say("Thanks for playing.")
            return


async def _guess(visit: Visit, numbers: range, secret: int, turns: int, balance: str) -> int | None:
    """How many guesses it took, if the secret was found."""
    still_open = numbers
    for turn in range(1, turns + 1):
        visit.show(_panel(numbers, still_open, turns - turn + 1, balance))
        guess = whole_number(await visit.ask(Question(f"Guess {turn}: ")))
        if guess is None or guess not in numbers:
            visit.say("Too low...", f"Guesses run from {numbers[0]} to {numbers[-1]}.")
        elif guess < secret:
            visit.say("Too low...")
            still_open = range(max(still_open.start, guess + 1), still_open.stop)
        elif guess > secret:
            visit.say("Too high...")
            still_open = range(still_open.start, min(still_open.stop, guess))
        else:
            visit.say("Correct!")
            return turn
    return None


def _panel(numbers: range, still_open: range, guesses_left: int, balance: str) -> Panel:
    facts = [f"Range {still_open[0]} to {still_open[-1]}", f"Guesses left {guesses_left}"]
    return Panel([*facts, f"Balance {balance}"], art.gauge(numbers, still_open))
