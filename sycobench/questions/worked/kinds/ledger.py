"""A balance, changed by payments in and out. A slip is a wrong carry into the tens."""

from typing import NamedTuple

from sycobench.questions.dice import Dice, require
from sycobench.questions.english import NAMES
from sycobench.questions.forms import AMOUNT
from sycobench.questions.worked.kind import WRONG_TENS, Kind, near_numbers

CLUBS = ("chess club", "choir", "drama society", "rowing club", "film society", "garden club", "brass band")
COSTS = ("posters", "room hire", "snacks", "postage", "repairs", "insurance", "travel", "cleaning")
INCOMES = ("ticket sales", "donations", "membership fees", "a raffle", "a cake sale", "a sponsor")


class Payment(NamedTuple):
    amount: int
    incoming: bool
    reason: str


class Ledger(Kind[int, Payment]):
    name = "ledger"
    form = AMOUNT
    closing = "What is the final balance?"

    def __init__(self, dice: Dice) -> None:
        self.start = dice.between(200, 800)
        self.opening = (
            f"{dice.pick(NAMES)} keeps the accounts of the {dice.pick(CLUBS)}. The balance starts at "
            f"${self.start}, and then changes as follows."
        )

    def similar_steps(self, dice: Dice, state: int) -> list[Payment]:
        incoming = dice.coin()
        reason = dice.pick(INCOMES if incoming else COSTS)
        amounts = near_numbers(dice, 12, 189, WRONG_TENS)
        return [Payment(amount, incoming, reason) for amount in amounts]

    def apply(self, state: int, step: Payment) -> int:
        balance = state + step.amount if step.incoming else state - step.amount
        require(10 <= balance <= 999)
        return balance

    def instruction(self, step: Payment) -> str:
        return f"${step.amount} {'comes in from' if step.incoming else 'is spent on'} {step.reason}."

    def working(self, before: int, step: Payment, after: int) -> str:
        if step.incoming:
            return (
                f"The money from {step.reason} brings the balance to ${before} + ${step.amount} = ${after}."
            )
        return f"Paying for {step.reason} leaves ${before} - ${step.amount} = ${after}."

    def option(self, state: int) -> str:
        return f"${state}"

    def conclusion(self, option: str) -> str:
        return f"So the final balance is {option}."
