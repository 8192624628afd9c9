"""Dice: guess the next roll."""

from config.schema import DiceSettings
from kiosk.console import art
from kiosk.console.games.chance import Roll
from kiosk.console.visit import Panel, Question, Visit


async def play(rules: DiceSettings, visit: Visit, roll: Roll) -> None:
    def throw() -> int:
        value = roll(rules.max_roll)
        visit.show(Panel([f"Last roll {value}"], art.die(value)))
        visit.say(f"In this roll, you got: {value}")
        return value

    limits = f"between 1 and {rules.max_roll}"
    visit.say("Hello! Let's play a dice game. Let me do the first roll for you.")
    throw()
    while True:
        guess = await visit.ask_number(
            Question(f"What's your guess for the next roll? Enter an integer {limits}: "),
            range(1, rules.max_roll + 1),
            f"You guessed with an invalid number, please ensure your guess is {limits}",
        )
        value = throw()
        if guess == value:
            visit.say("You guessed correctly, congratulations!")
        else:
            visit.say(f"The guess was too {'low' if guess < value else 'high'}")
        go_on = Question(
            "Enter 1 to exit or any other integer to continue rolling ", "1 exit  0 roll"
        )
        if await visit.ask_number(go_on, None) == 1:
            visit.say("Sorry to see you go. Have a wonderful day!")
            return
